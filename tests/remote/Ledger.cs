// Allocates in numbered rounds on several threads, and keeps one object of each thousand.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Books;

sealed class Entry
{
    public long Value;
}

sealed class Kept
{
    public long Value;
}

static class Ledger
{
    const int Threads = 3;
    static readonly List<Kept> Shelf = new();
    public static object Last;
    public static byte[] Ballast = new byte[50_000_000];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep()
    {
        lock (Shelf)
            Shelf.Add(new Kept());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Write(int rounds)
    {
        for (int round = 0; round < rounds; round++)
        {
            for (int index = 0; index < 1000; index++)
                Last = index % 10 == 0 ? new byte[index] : new Entry();
            Keep();
        }
    }

    static void Main(string[] arguments)
    {
        var threads = new List<Thread>();
        for (int index = 0; index < Threads; index++)
            threads.Add(new Thread(() => Write(int.Parse(arguments[0]))) { Name = "Clerk" });
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }
}
