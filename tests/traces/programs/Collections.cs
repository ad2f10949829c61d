// Causes collections of known kinds, then prints the runtime's own counters as JSON.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Known;

sealed class Node { public Node Next; public long Value; }
sealed class Small { public long A, B; }
sealed class Finalizable { ~Finalizable() => GC.KeepAlive(this); }
struct Wide { public long A, B, C, D; }

[EventSource(Name = "Known-Shop")]
sealed class ShopEvents : EventSource
{
    public static readonly ShopEvents Log = new();
    [Event(1)]
    public void Order(string customer, int items, double total, bool paid) =>
        WriteEvent(1, customer, items, total, paid);
}

static class Program
{
    static object sink;
    static Node chain;
    static readonly object gate = new();

    static void Main(string[] arguments)
    {
        int scale = arguments.Length > 1 ? int.Parse(arguments[1]) : 1;
        switch (arguments[0])
        {
            case "mixed": Mixed(scale); break;
            case "samples": AllocateSmall(); AllocateWide(); AllocateLarge(); break;
            case "stacks": DeepStacks(); break;
            case "handles": ManyHandles(); break;
            case "large": AllocateLarge(); break;
            case "midlife": MidLife(); break;
            case "litter": Litter(); break;
            case "threads": Threads(); break;
            case "busy": Busy(scale); break;
        }
        // Counters are read after the last collection, so a blocking one waits out any other.
        GC.Collect();
        Console.WriteLine($"{{\"counts\": [{GC.CollectionCount(0)}, {GC.CollectionCount(1)}, " +
            $"{GC.CollectionCount(2)}], \"pause_ms\": {GC.GetTotalPauseDuration().TotalMilliseconds}, " +
            $"\"heap_bytes\": {GC.GetGCMemoryInfo().HeapSizeBytes}, " +
            $"\"promoted_bytes\": {GC.GetGCMemoryInfo().PromotedBytes}, " +
            $"\"allocated_bytes\": {GC.GetTotalAllocatedBytes(true)}}}");
    }

    static void Grow(int count)
    {
        for (int i = 0; i < count; i++) chain = new Node { Next = chain, Value = i };
    }

    static void Mixed(int scale)
    {
        for (int round = 0; round < 3 * scale; round++)
        {
            Grow(400_000);
            GC.Collect(round % 2);
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            for (int i = 0; i < 40_000; i++) sink = new byte[1000];
            GC.Collect(0);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AllocateSmall() { for (int i = 0; i < 4_000_000; i++) sink = new Small(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AllocateWide() { for (int i = 0; i < 20_000; i++) sink = new Wide[100]; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AllocateLarge() { for (int i = 0; i < 200; i++) sink = new long[125_000]; }

    // Pinned objects, dead objects with finalizers, and gaps between large objects.
    static void Litter()
    {
        var large = new byte[120][];
        for (int i = 0; i < large.Length; i++) large[i] = new byte[1_000_000];
        GC.Collect();
        for (int i = 0; i < large.Length; i += 2) large[i] = null;
        for (int i = 0; i < 2000; i++) GCHandle.Alloc(new byte[64], GCHandleType.Pinned);
        for (int i = 0; i < 20_001; i++) sink = new Finalizable();
        sink = large;
    }

    static void MidLife()
    {
        var ring = new object[300_000];
        for (int i = 0; i < 3_000_000; i++) ring[i % ring.Length] = new byte[100];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Descend(int depth, object held, CountdownEvent ready)
    {
        if (depth > 0) Descend(depth - 1, held, ready);
        else { ready.Signal(); Thread.Sleep(Timeout.Infinite); }
        GC.KeepAlive(held);
    }

    static void DeepStacks()
    {
        var ready = new CountdownEvent(20);
        for (int i = 0; i < 20; i++)
            new Thread(() => Descend(5000, gate, ready), 8 << 20) { IsBackground = true }.Start();
        ready.Wait();
        for (int i = 0; i < 4; i++) GC.Collect();
    }

    static void ManyHandles()
    {
        for (int i = 0; i < 1_000_000; i++) GCHandle.Alloc(gate);
        for (int i = 0; i < 4; i++) GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin(int milliseconds)
    {
        // The least number of rounds gives the sampler its turns on a busy machine too.
        long sum = 0, rounds = 0;
        for (var watch = Stopwatch.StartNew(); ++rounds < 3000 || watch.ElapsedMilliseconds < milliseconds;)
            for (int i = 0; i < 100_000; i++) sum += i;
        sink = sum;
    }

    static void Threads()
    {
        var waiter = new Thread(() => { lock (gate) sink = null; });
        lock (gate)
        {
            long before = Monitor.LockContentionCount;
            waiter.Start();
            while (Monitor.LockContentionCount == before &&
                   waiter.ThreadState != System.Threading.ThreadState.WaitSleepJoin) Thread.Sleep(1);
            Spin(200);
        }
        waiter.Join();
        for (int i = 0; i < 7; i++)
            try { throw new FormatException($"bad \"item\" {i}"); } catch (FormatException) { }
        for (int i = 0; i < 3; i++) ShopEvents.Log.Order($"Zoë {i}", i - 1, 2.5 * i, i == 1);
    }

    // Allocates from many different stacks, for a trace of any wanted size.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Branch(int depth, int path)
    {
        if (depth == 0) sink = new byte[20_000 + path % 7 * 8000];
        else if ((path & 1) == 0) Branch(depth - 1, path >> 1);
        else Detour(depth - 1, path >> 1);
        GC.KeepAlive(gate);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Detour(int depth, int path) { Branch(depth, path); GC.KeepAlive(gate); }

    static void Busy(int scale)
    {
        for (int i = 0; i < 100_000 * scale; i++) Branch(12, i * 7919 & 4095);
    }
}
