// Each scenario makes calls whose numbers and paths follow from its text.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Known;

static class Program
{
    static void Main(string[] scenarios)
    {
        foreach (string scenario in scenarios)
            typeof(Program).GetMethod(scenario, BindingFlags.Static | BindingFlags.NonPublic)
                .CreateDelegate<Action>()();
    }

    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    static void Recursion() => Console.WriteLine(Fibonacci(20));

    static void Leaf() { }

    static void Throw() => throw new InvalidOperationException();

    static void Inner() => Throw();

    static void Outer() => Array.ForEach(new[] { 1 }, _ => Inner());

    static bool Filter(bool answer) => answer;

    static void Rethrow()
    {
        try { Inner(); } catch { Leaf(); throw; }
    }

    static void ThrowInFinally()
    {
        try { Inner(); } finally { Throw(); }
    }

    static void Exceptions()
    {
        for (int i = 0; i < 50; i++)
        {
            try { Outer(); } catch (Exception) when (Filter(false)) { } catch { Leaf(); }
            try { Rethrow(); } catch { }
            try { ThrowInFinally(); } catch { }
            new Task(Inner).RunSynchronously(); // The framework catches this one.
            Leaf();
        }
    }

    static void Work()
    {
        for (int i = 0; i < 1000; i++)
            Leaf();
    }

    static void Threads()
    {
        var threads = new List<Thread>();
        for (int i = 0; i < 8; i++)
            threads.Add(new Thread(Work) { Name = "worker" });
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    static T Same<T>(T value) => value;

    static void Generics()
    {
        for (int i = 0; i < 100; i++)
        {
            Same(i);
            Same("text");
            Same((1.5, 2L));
            new Box<string>().Put("text");
            new Box<decimal>().Put(1);
        }
    }

    static async Task<int> Fetch()
    {
        await Task.Yield();
        Leaf();
        return 1;
    }

    static IEnumerable<int> Count()
    {
        for (int i = 0; i < 5; i++)
            yield return i;
    }

    static void Async()
    {
        for (int i = 0; i < 20; i++)
            Fetch().Wait();
        Console.WriteLine(Count().Sum());
    }

    static int Tiny(int value) => value * 3 + 1;

    static int Middle(int value) => Tiny(value) + Tiny(value + 1);

    // Long enough for the loop to be replaced on the stack, and its callees to be optimized.
    static void Tiers()
    {
        int sum = 0;
        for (int round = 0; round < 4; round++)
        {
            for (int i = 0; i < 250_000; i++)
                sum += Middle(i);
            Thread.Sleep(60);
        }
        Console.WriteLine(sum);
    }

    static (double, long) Mix(double a, float b, (int, double) c, long d) => (a + b + c.Item2, c.Item1 + d);

    static Vector4 Scale(Vector4 vector, float factor) => vector * factor;

    static ref readonly int First(ReadOnlySpan<int> values) => ref values[0];

    static unsafe delegate*<int, int> Pointer(int[,] grid, delegate*<int, int> function) => function;

    static string Spell(int digit)
    {
        switch (digit)
        {
            case 0: return "zero";
            case 1: return "one";
            case 2: return "two";
            case 3: return "three";
            default: return null;
        }
    }

    static int Scratch(int count)
    {
        Span<int> values = stackalloc int[count];
        lock (typeof(Program))
            return values[count - 1] + count;
    }

    static unsafe void Shapes()
    {
        Console.WriteLine(Mix(1.5, 2.25f, (3, 4.125), 1L << 40));
        Console.WriteLine(Scale(new Vector4(1, 2, 3, 4), 2));
        Console.WriteLine(First(new[] { 7 }) + Pointer(null, &Tiny)(2) + Scratch(100));
        Console.WriteLine(string.Join(",", Enumerable.Range(0, 5).Select(Spell)));
        Console.WriteLine(new Box<int> { Label = "init" }.Label);
    }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void Lines()
    {
        if (Spell(1) == null)
            return;
        Leaf();
        Console.WriteLine(new StackFrame(0, true).GetFileLineNumber());
        Leaf();
    }

    static int Ping(int depth) => depth == 0 ? 0 : 1 + Pong(depth - 1);

    static int Pong(int depth) => 1 + Ping(depth - 1);

    static void Deep() => Console.WriteLine(Ping(20_000));

    static int Left(int depth) => depth == 0 ? 1 : Left(depth - 1) + Right(depth - 1);

    static int Right(int depth) => depth == 0 ? 1 : Left(depth - 1) + Right(depth - 1);

    // Every call has a path of its own.
    static void Wide() => Console.WriteLine(Left(20));

    static object kept;

    static void Make() => kept = new List<long>(100);

    static void Allocate() => Array.ForEach(new int[10], _ => Make());

    static void Hang()
    {
        Work();
        Console.WriteLine(Environment.ProcessId);
        Thread.Sleep(Timeout.Infinite);
    }

    static void Obey()
    {
        Console.WriteLine(Environment.ProcessId);
        while (Console.ReadLine() != null)
        {
            Work();
            Make();
            Console.WriteLine();
        }
    }

    static string Describe(bool flag, char letter, sbyte small, uint count, long big, ulong huge,
        float single, double real, object skipped, string text, string nothing) => text + letter;

    static void Values()
    {
        Describe(true, 'é', -5, uint.MaxValue, long.MinValue, ulong.MaxValue, 0.1f, double.NaN, null,
            "a\"\n\0😀", null);
        new Box<int>().Half(0.3);
        try { Inner(); } catch { }
    }

    static void Collect()
    {
        bool done = false;
        var thread = new Thread(() => { while (!Volatile.Read(ref done)) Leaf(); });
        thread.Start();
        for (int i = 0; i < 100; i++)
            GC.Collect();
        Volatile.Write(ref done, true);
        thread.Join();
    }

    static void Unload()
    {
        for (int i = 0; i < 10; i++)
        {
            var context = new System.Runtime.Loader.AssemblyLoadContext("plugin", true);
            context.LoadFromAssemblyPath(typeof(Program).Assembly.Location).GetType("Known.Program")
                .GetMethod("Work", BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);
            context.Unload();
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static unsafe void Steer()
    {
        var control = (delegate* unmanaged<byte*, byte*, int, int>)System.Runtime.InteropServices.NativeLibrary.GetExport(
            System.Runtime.InteropServices.NativeLibrary.Load(Environment.GetEnvironmentVariable("CORECLR_PROFILER_PATH")),
            "tenure_control");
        byte* reply = stackalloc byte[256];
        foreach (string command in new[] { "mark first", "calls off", "snapshot", "calls on", "calls up" })
        {
            fixed (byte* line = System.Text.Encoding.UTF8.GetBytes(command + "\0"))
                Console.WriteLine($"{control(line, reply, 256)} {new string((sbyte*)reply)}");
            Work();
        }
    }
}

class Box<T>
{
    T value;

    public string Label { get; init; }

    public void Put(T item) => value = item;

    public double Half(double number) => number / 2;
}
