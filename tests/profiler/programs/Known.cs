// Allocates known numbers of objects in known places, and prints the runtime's own counters.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Known;

public class Plain;
public class Threaded;
public class Awaited;
public class Emitted;
public class Deep;
public class Caught;
public class Routed;
public class Box<T> { public class Inner<U>; }
public struct Cell { public long Value; }
public class Kept { public byte[] Padding; }
public class Größe;
public class Finalized { ~Finalized() { Program.Sink = null; } }
public class Critical : CriticalFinalizerObject { ~Critical() { Program.Sink = null; } }

public static class Program
{
    const MethodImplOptions Frame = MethodImplOptions.NoInlining;
    const MethodImplOptions Tight = Frame | MethodImplOptions.AggressiveOptimization;
    public static volatile object Sink;
    static int calls;
    static readonly List<Kept> kept = new();

    [MethodImpl(Frame)]
    static void MakePlain(int count) { for (int i = 0; i < count; i++) Sink = new Plain(); }

    [MethodImpl(Frame)] static void First() { MakePlain(30_000); calls++; }
    [MethodImpl(Frame)] static void Second() { MakePlain(70_000); calls++; }

    // Optimized methods this small keep no frame pointer, so a chain of those misses their callers.
    [MethodImpl(Tight)] public static object Route() => new Routed();
    [MethodImpl(Tight)] static void Left() { Sink = Route(); }
    [MethodImpl(Tight)] static void Right() { Sink = Route(); }

    [MethodImpl(Frame)]
    static unsafe void Alternate()
    {
        delegate*<void>[] ways = [&Left, &Right, &Right];
        for (int i = 0; i < 3000; i++) ways[i % 3]();
    }

    [MethodImpl(Frame)]
    static void Work() { for (int i = 0; i < 50_000; i++) Sink = new Threaded(); }

    static async Task AwaitAsync()
    {
        for (int i = 0; i < 500; i++)
        {
            await Task.Yield();
            Sink = new Awaited();
        }
    }

    [MethodImpl(Frame)]
    static void MakeGeneric<T>(int count)
    {
        for (int i = 0; i < count; i++) Sink = new Box<T>.Inner<List<int[,]>>();
    }

    [MethodImpl(Frame)]
    static void MakeArrays()
    {
        for (int i = 0; i < 100; i++) Sink = new Cell[i];
        for (int i = 0; i < 3; i++) Sink = new Cell[20_000];
        for (int i = 0; i < 7; i++) Sink = new Cell[2, 3];
        for (int i = 0; i < 5; i++) Sink = new Cell[1][,];
        Sink = new Größe();
    }

    [MethodImpl(Frame)]
    static void CallEmitted(string name, int count)
    {
        var method = new DynamicMethod(name, typeof(object), null, typeof(Program));
        var code = method.GetILGenerator();
        code.Emit(OpCodes.Newobj, typeof(Emitted).GetConstructor([]));
        code.Emit(OpCodes.Ret);
        var call = method.CreateDelegate<Func<object>>();
        for (int i = 0; i < count; i++) Sink = call();
    }

    [MethodImpl(Frame)]
    static void Descend(int depth)
    {
        if (depth > 1) Descend(depth - 1);
        else for (int i = 0; i < 10; i++) Sink = new Deep();
        calls++;
    }

    [MethodImpl(Frame)] static int Fault(string text) => text.Length;

    [MethodImpl(Frame)]
    static void Catch()
    {
        for (int i = 0; i < 20; i++)
        {
            try { Fault(i % 2 == 0 ? null : throw new InvalidOperationException()); }
            catch (SystemException) { Sink = new Caught(); }
        }
    }

    [MethodImpl(Frame)]
    static void Keep()
    {
        for (int i = 0; i < 2000; i++)
        {
            var candidate = new Kept { Padding = new byte[24_000] };
            if (i % 2 == 0) kept.Add(candidate); else Sink = candidate;
        }
    }

    [MethodImpl(Frame)]
    static void Abandon()
    {
        for (int i = 0; i < 40; i++) Sink = new Finalized();
        for (int i = 0; i < 15; i++) Sink = new Critical();
        Sink = null;
    }

    [MethodImpl(Frame)]
    static void UseHandles()
    {
        for (int i = 0; i < 25; i++)
        {
            var handle = GCHandle.Alloc(kept);
            handle.Target = "another";
            if (i >= 5) handle.Free();
        }
    }

    // The collector may decide to block after all, so this asks until it has not.
    static bool CollectInBackground()
    {
        for (int i = 0; i < 50 && GCSettings.LatencyMode != GCLatencyMode.Batch; i++)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            Thread.Sleep(20);
            if (GC.GetGCMemoryInfo(GCKind.Background).Concurrent) return true;
        }
        return false;
    }

    static void Main()
    {
        First();
        Second();
        Keep();
        Alternate();
        var threads = Enumerable.Range(0, 4).Select(i => new Thread(Work) { Name = $"Worker {i}" }).ToList();
        threads.ForEach(thread => thread.Start());
        bool hadBackground = CollectInBackground();
        threads.ForEach(thread => thread.Join());
        AwaitAsync().Wait();
        MakeGeneric<string>(11);
        MakeGeneric<long>(13);
        MakeArrays();
        GC.Collect(0);
        CallEmitted("EmittedOne", 100);
        CallEmitted("EmittedTwo", 200);
        Descend(5000);
        Catch();
        GC.Collect(1);
        Abandon();
        UseHandles();
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
        Console.WriteLine(GCSettings.IsServerGC ? "server" : "workstation");
        Console.WriteLine($"{GC.CollectionCount(0)} {GC.CollectionCount(1)} {GC.CollectionCount(2)}");
        Console.WriteLine(hadBackground);
        Console.WriteLine(GC.GetTotalAllocatedBytes(precise: true));
    }
}
