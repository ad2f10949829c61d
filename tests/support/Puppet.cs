// Does what it is told: first each argument, then each line of its input. Answers "done" to each.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Stage;

// 40 bytes.
sealed class Node
{
    public Node Next;
    public long First, Second;
}

sealed class Crumb
{
    public long Value;
}

[EventSource(Name = "Bühne-Cues")]
sealed class Cues : EventSource
{
    public void Cue() => WriteEvent(1);
}

static class Puppet
{
    public static Node Held;
    public static object Last;
    static readonly List<object> Kept = new();
    static long longestStall;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hold(int count)
    {
        for (int index = 0; index < count; index++)
            Held = new Node { Next = Held, First = index, Second = index };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop(int count)
    {
        for (int index = 0; index < count; index++)
            Last = new Crumb { Value = index };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Major() => Last = new byte[876];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Minor() => Last = new byte[76];

    static void Churn()
    {
        for (; ; Thread.Sleep(1))
            Drop(5000);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UnloadCopy()
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(Puppet).Assembly.Location).GetType("Stage.Puppet").GetField("Last").SetValue(null, "static");
        context.Unload();
    }

    static void Watch()
    {
        for (long before = Stopwatch.GetTimestamp(); ; Thread.Sleep(1))
        {
            long now = Stopwatch.GetTimestamp();
            longestStall = Math.Max(longestStall, now - before);
            before = now;
        }
    }

    static Process StartAnother(string order, string last = "exit 0")
    {
        var start = new ProcessStartInfo(Environment.ProcessPath) { RedirectStandardOutput = true, RedirectStandardError = true };
        foreach (string argument in new[] { Environment.GetCommandLineArgs()[0], order, last })
            start.ArgumentList.Add(argument);
        return Process.Start(start);
    }

    static string Obey(string[] words)
    {
        int number = words.Length > 1 && int.TryParse(words[1], out int parsed) ? parsed : 0;
        switch (words[0])
        {
            case "pid": return Environment.ProcessId.ToString();
            case "hold": Hold(number); break;
            case "sum":
                long sum = 0;
                for (Node node = Held; node != null; node = node.Next)
                    sum += node.First + node.Second;
                return sum.ToString();
            case "drop": Drop(number); break;
            case "collect": GC.Collect(); break;
            case "full-collections": return GC.CollectionCount(2).ToString();
            case "keep-text": Kept.Add(string.Concat("secret-", words[1])); break;
            case "split":
                for (int index = 0; index < number; index++)
                {
                    Major();
                    Minor();
                }
                break;
            case "churn":
                for (int index = 0; index < number; index++)
                    new Thread(Churn) { IsBackground = true }.Start();
                break;
            case "watch":
                new Thread(Watch) { IsBackground = true }.Start();
                Thread.Sleep(50);
                break;
            case "longest-stall":
                Thread.Sleep(50);
                return (longestStall * 1000 / Stopwatch.Frequency).ToString();
            case "cue":
                var cues = new Cues();
                for (int index = 0; index < number; index++)
                {
                    try { throw new InvalidOperationException(); }
                    catch (InvalidOperationException) { cues.Cue(); }
                }
                break;
            case "unload": UnloadCopy(); break;
            case "children":
                Process first = StartAnother("drop 111"), second = StartAnother("drop 222");
                first.WaitForExit();
                second.WaitForExit();
                return $"{first.Id} {second.Id}";
            case "linger":
                Process server = StartAnother("pid", "sleep");
                server.StandardOutput.ReadLine();
                return server.Id.ToString();
            case "sleep": Thread.Sleep(120_000); break;
            case "catch-signals":
                foreach (PosixSignal signal in new[] { PosixSignal.SIGINT, PosixSignal.SIGTERM, PosixSignal.SIGHUP })
                    Kept.Add(PosixSignalRegistration.Create(signal, context =>
                    {
                        context.Cancel = true;
                        Console.WriteLine(context.Signal);
                    }));
                break;
            case "complain": Console.Error.WriteLine("complaint"); break;
            case "folder": return Environment.CurrentDirectory;
            case "throw": throw new InvalidOperationException("as told");
            case "exit": Environment.Exit(number); break;
            default: throw new ArgumentException(words[0]);
        }
        return "done";
    }

    static void Main(string[] orders)
    {
        foreach (string order in orders)
            Console.WriteLine(Obey(order.Split(' ')));
        while (Console.ReadLine() is string order)
            Console.WriteLine(Obey(order.Split(' ')));
    }
}
