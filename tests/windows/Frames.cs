// Reaches one place on the stack by two ways, while the addresses of the other way still lie there.
using System.Runtime.CompilerServices;

[module: SkipLocalsInit]

namespace Frames;

public class Item;

public static unsafe class Program
{
    const MethodImplOptions Tight = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    public static volatile object Sink;
    static byte* escaped;

    [MethodImpl(Tight)] static void Make() { Sink = new Item(); }

    // Whoever calls it, Make's frame lands at `floor`.
    [MethodImpl(Tight)]
    static void Stretch(byte* floor)
    {
        byte* top = stackalloc byte[(int)floor % 1 + 256];
        byte* rest = stackalloc byte[(int)(top - floor) & ~15];
        escaped = rest;
        Make();
        escaped = top;
    }

    [MethodImpl(Tight)]
    static void Detour(byte* floor) { Stretch(floor); escaped = null; }

    static void Main()
    {
        long here = 0;
        delegate*<byte*, void>[] ways = [&Stretch, &Detour];
        for (int i = 0; i < 12_800; i++) ways[i % 2]((byte*)&here - 8192 - i / 200 * 16);
    }
}
