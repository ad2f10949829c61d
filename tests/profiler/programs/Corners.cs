// Runs the case that its argument names.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Corners;

public class Item;
public class Nest<T>;
public class Full<T0, T1, T2, T3, T4, T5, T6, T7, T8, T9, T10, T11, T12, T13, T14, T15,
                  T16, T17, T18, T19, T20, T21, T22, T23, T24, T25, T26, T27, T28, T29, T30, T31>
{
    public class Plain;
    public class Over<U>
    {
        public class Plain;
        public class Further<V>;
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static object Make() => new Item();
    }
}
public class Carrier { public object Before, Load = new Version(), After; }
public struct BySpan { public long Value; }
public struct Large { public long Value; }
public struct Pinned { public long Value; }

public static unsafe class Program
{
    const MethodImplOptions Frame = MethodImplOptions.NoInlining;
    static volatile object Sink;
    static object[] Held;

    static void Allocate(int count) { for (int i = 0; i < count; i++) Sink = new Item(); }

    [MethodImpl(Frame)]
    static int Descend(Type type)
    {
        if (RuntimeHelpers.TryEnsureSufficientExecutionStack()) return Descend(type) + 1;
        Sink = Array.CreateInstance(type, 1);
        Allocate(100);
        return 0;
    }

    // A type's name is made recursively, at its first object.
    static void LittleStack()
    {
        var type = typeof(Item);
        for (int i = 0; i < 40; i++) type = typeof(Nest<>).MakeGenericType(type);
        var thread = new Thread(() => Descend(type), 256 << 10);
        thread.Start();
        thread.Join();
    }

    static IntPtr Find(string name) => NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), name);

    // The child calls nothing of the runtime's, and ends as C programs do, with destructors.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static void Fork()
    {
        var fork = (delegate* unmanaged[SuppressGCTransition]<int>)Find("fork");
        var exit = (delegate* unmanaged[SuppressGCTransition]<int, void>)Find("exit");
        var wait = (delegate* unmanaged<int, int*, int, int>)Find("waitpid");
        Allocate(30);
        int child = fork(), status = -1;
        if (child == 0) exit(5);
        while (wait(child, &status, 0) != child) { }
        Allocate(400);
        Console.WriteLine(status >> 8);
        Console.ReadLine();
    }

    [MethodImpl(Frame)] static Span<BySpan> MakeSpan() => new BySpan[10].AsSpan(4);

    static void Places()
    {
        Held = [new Large[20_000], GC.AllocateArray<Pinned>(10, pinned: true)];
        var span = MakeSpan();
        Console.WriteLine("ready");
        Console.ReadLine();
        Sink = span[0].Value;
    }

    // Collections that cost much, as they do when most objects survive one, bring more heaps.
    static void Bursts()
    {
        var recent = new object[100_000];
        int count = 0;
        void Fill()
        {
            while (GC.CollectionCount(0) < 12)
                recent[Interlocked.Increment(ref count) * 7919L % recent.Length] = Tuple.Create(new Item(), new byte[200]);
        }
        var threads = Enumerable.Range(0, 2).Select(_ => new Thread(Fill)).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Array.Clear(recent);
        Console.WriteLine(count);
        Sink = null;
        Held = Enumerable.Range(0, 700).Select(_ => (object)new Item()).ToArray();
    }

    static void Collectible()
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        Held = [context.LoadFromAssemblyPath(typeof(Program).Assembly.Location).CreateInstance("Corners.Carrier")];
        Console.WriteLine("ready");
        Console.ReadLine();
    }

    static void FailFast()
    {
        Allocate(60);
        new Thread(() => { for (; ; Thread.Sleep(1)) Sink = new byte[1000]; }) { IsBackground = true }.Start();
        Console.WriteLine("ready");
        Console.ReadLine();
        Environment.FailFast("as told");
    }

    static void Named()
    {
        Allocate(20);
        Thread.CurrentThread.Name = "first";
        Allocate(30);
    }

    static void Wide()
    {
        static Type Fill(string nested, Type last = null)
        {
            var type = Type.GetType("Corners.Full`32" + nested);
            var arguments = type.GetGenericArguments().Select(_ => typeof(int)).ToArray();
            arguments[^1] = last ?? typeof(int);
            return type.MakeGenericType(arguments);
        }
        foreach (var nested in new[] { "", "+Plain", "+Over`1", "+Over`1+Plain" })
            Sink = Activator.CreateInstance(Fill(nested));
        var copy = new AssemblyLoadContext("copy", isCollectible: true)
            .LoadFromAssemblyPath(typeof(Program).Assembly.Location);
        Sink = Activator.CreateInstance(Fill("+Over`1+Further`1", copy.GetType("Corners.Carrier")));
        Sink = Fill("+Over`1").GetMethod("Make").Invoke(null, null);
    }

    static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "little-stack": LittleStack(); break;
            case "fork": Fork(); break;
            case "places": Places(); break;
            case "collectible": Collectible(); break;
            case "fail-fast": FailFast(); break;
            case "wide": Wide(); break;
            case "named": Named(); break;
            case "bursts": Bursts(); break;
        }
    }
}
