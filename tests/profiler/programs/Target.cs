// Does what each line of its input says, and answers with a line.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Target;

public class Item;
public class Node { public Node Next; }
public class Heavy { public long A, B, C, D, E, F, G; }
public class Light { public long A, B, C, D, E, F, G; }
public class Base { public object Inherited; }
public class Holder : Base { public KeyValuePair<int, ByStruct> Pair; public ByIndex[] Slots; }
public class Wrapper<T> { public T Value; }
public class ByField;
public class ByStruct;
public class ByNestedField;
public class ByIndex;
public class ByBoxedStatic;
public class ByGenericStatic;
public class ByUnfinishedClass;
public class ByGenericBox;
public class ByKey;
public class ByHandle;
public class ByStack;
public class OnlyWeak;

public static class Other { public static object Held = new Item(); }
public static class Unfinished
{
    public static object Early = new ByUnfinishedClass();
    static Unfinished() { Program.Hold(); }
}
public static class Cache<T>
{
    public const int Limit = 1;
    [ThreadStatic] public static object Mine;
    public static long Count;
    public static KeyValuePair<int, object> Boxed;
    public static T Typed;
    public static object Held;
}

public static class Program
{
    const MethodImplOptions Frame = MethodImplOptions.NoInlining;
    public static volatile object Sink;
    static Holder Held;
    static Wrapper<(int, ByNestedField)> Wrapped;
    static KeyValuePair<int, object> Boxed;
    static object Key;
    static readonly ConditionalWeakTable<object, object> table = new();
    static WeakReference weak;
    static Node Chain;
    static string[] Texts;

    [MethodImpl(Frame)]
    static void Allocate(int count) { for (int i = 0; i < count; i++) Sink = new Item(); Sink = null; }

    [MethodImpl(Frame)] static void MakeHeavy() { for (int i = 0; i < 900; i++) Sink = new Heavy(); }
    [MethodImpl(Frame)] static void MakeLight(int round) { for (int i = round % 41; i < 120; i++) Sink = new Light(); }

    [MethodImpl(Frame)]
    static void Plant()
    {
        Held = new Holder { Inherited = new ByField(), Pair = new(1, new ByStruct()), Slots = new ByIndex[100] };
        Held.Slots[42] = new ByIndex();
        Wrapped = new() { Value = (1, new ByNestedField()) };
        Boxed = new(1, new ByBoxedStatic());
        Cache<string>.Held = new ByGenericStatic();
        Cache<int>.Boxed = new(Cache<int>.Typed = 12345, new ByGenericBox());
        table.Add(Key = new object(), new ByKey());
        GCHandle.Alloc(new ByHandle());
        weak = new WeakReference(new OnlyWeak());
        Texts = Enumerable.Range(0, 3000).Select(i => new string('s', 200) + "ecret é😀").ToArray();
        GC.KeepAlive(Other.Held);
        new Thread(() => GC.KeepAlive(Unfinished.Early)) { IsBackground = true }.Start();
        holding.Wait();
    }

    static readonly ManualResetEventSlim holding = new();

    [MethodImpl(Frame)]
    public static void Hold()
    {
        var local = new ByStack();
        Sink = local;
        Sink = null;
        holding.Set();
        Thread.Sleep(Timeout.Infinite);
        GC.KeepAlive(local);
    }

    [MethodImpl(Frame)]
    static void Grow(int count) { for (int i = 0; i < count; i++) Chain = new Node { Next = Chain }; }

    static void Churn()
    {
        for (long i = 0; ; i++)
        {
            Sink = new byte[i % 1000 == 0 ? 100_000 : 200];
            if (i % 200 == 0) Thread.Sleep(1);
        }
    }

    [MethodImpl(Frame)]
    static WeakReference RunPlugin(string path)
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        context.LoadFromAssemblyPath(path).GetExportedTypes().Single(type => type.Name == "Entry")
            .GetMethod("Run").Invoke(null, null);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    static void RunPlugins(int count, string[] paths)
    {
        for (int i = 0; i < count; i++)
            for (var context = RunPlugin(paths[i % paths.Length]); context.IsAlive; GC.WaitForPendingFinalizers())
                GC.Collect();
    }

    [MethodImpl(Frame)]
    static void Emit(int number)
    {
        var method = new DynamicMethod($"Emitted{number}", typeof(object), null, typeof(Program));
        var code = method.GetILGenerator();
        code.Emit(OpCodes.Newobj, typeof(Item).GetConstructor([]));
        code.Emit(OpCodes.Ret);
        var call = method.CreateDelegate<Func<object>>();
        for (int i = 0; i < 3; i++) Sink = call();
    }

    static void RunChild(string input)
    {
        using var child = Process.Start(new ProcessStartInfo(Environment.ProcessPath, [typeof(Program).Assembly.Location])
            { RedirectStandardInput = true, RedirectStandardOutput = true });
        child.StandardInput.WriteLine(input);
        child.StandardInput.Close();
        child.WaitForExit();
    }

    static void Main()
    {
        Console.WriteLine("ready");
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("done"))
        {
            string[] words = line.Split(' ');
            int count = words.Length > 1 ? int.Parse(words[1]) : 0;
            switch (words[0])
            {
                case "allocate": Allocate(count); break;
                case "mix": for (int i = 0; i < count; i++) { MakeHeavy(); MakeLight(i); } break;
                case "plant": Plant(); break;
                case "grow": Grow(count); break;
                case "collect": GC.Collect(); break;
                case "churn": for (int i = 0; i < count; i++) new Thread(Churn) { IsBackground = true }.Start(); break;
                case "plugins": RunPlugins(count, words[2..]); break;
                case "abandon": RunPlugin(words[2]); break;
                case "emit":
                    for (int i = 0; i < count; i++)
                    {
                        Emit(i);
                        if (i % 10 == 0) { GC.Collect(); GC.WaitForPendingFinalizers(); }
                    }
                    break;
                case "child": RunChild($"allocate {count}"); break;
                case "exit": Environment.Exit(count); break;
                default: throw new InvalidDataException(line);
            }
        }
    }
}
