using System;
using System.Runtime.CompilerServices;
using Tenure.Control;

// Allocates where a recording cannot see, or cannot see who did. Every object takes 24 bytes.
public static class Hidden
{
    public sealed class Item { public long Id; }

    public sealed class Unseen { public long Id; }

    public const MethodImplOptions Optimized = MethodImplOptions.AggressiveOptimization;
    public const MethodImplOptions Framed = MethodImplOptions.NoInlining;

    public static object Kept;
    static readonly object[] unseen = new object[100000];

    static void Small() => Kept = new Item();

    [MethodImpl(Framed)]
    static void Cold() => Small();

    [MethodImpl(Optimized | Framed)]
    static void Hot()
    {
        for (int i = 0; i < 1000; i++)
            Small();
    }

    [MethodImpl(Framed)]
    static void Make() => Kept = new Item();

    [MethodImpl(Optimized)]
    static void Jump()
    {
        Kept = new Item();
        Make();
    }

    [MethodImpl(Optimized | Framed)]
    static void Stay()
    {
        Kept = new Item();
        Make();
    }

    [MethodImpl(Framed)]
    static void Keep()
    {
        for (int i = 0; i < unseen.Length; i++)
            unseen[i] = new Unseen();
    }

    public static void Main(string[] arguments)
    {
        if (arguments.Length > 0)
        {
            Profiler.RecordsAllocations = arguments[0] != "pause";
            Keep();
            GC.Collect();
            System.Threading.Thread.Sleep(100);
            Profiler.RecordsAllocations = true;
        }
        Cold();
        Hot();
        Jump();
        Stay();
        GC.Collect();
    }
}
