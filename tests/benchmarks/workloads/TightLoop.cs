// Does nothing but allocate, 22 frames deep: the worst case for a profiler.
using System;
using System.Runtime.CompilerServices;

sealed class Item
{
    public long Value;
}

static class TightLoop
{
    public static Item Last;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Allocate(int count)
    {
        for (int index = 0; index < count; index++)
            Last = new Item { Value = index };
        return Last.Value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Descend(int frames, int count) => 1 + (frames > 1 ? Descend(frames - 1, count) : Allocate(count));

    static void Main(string[] arguments) => Console.WriteLine(Descend(20, int.Parse(arguments[0])));
}
