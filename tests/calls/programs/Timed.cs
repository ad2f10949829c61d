// Spends known times. It measures by its thread's processor time, which other work does not stretch.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Clock
{
    [DllImport("libc")]
    static extern int clock_gettime(int clock, out Time time);

    record struct Time(long Seconds, long Nanoseconds);

    public static double RunningMs()
    {
        const int ThreadClock = 3;
        clock_gettime(ThreadClock, out var time);
        return time.Seconds * 1e3 + time.Nanoseconds / 1e6;
    }
}

static class Timed
{
    const MethodImplOptions Optimized = MethodImplOptions.AggressiveOptimization;

    static long sink;

    static void Sleep() => Thread.Sleep(300);

    static void Spin()
    {
        for (double end = Clock.RunningMs() + 300; Clock.RunningMs() < end;)
            Thread.SpinWait(100);
    }

    [MethodImpl(Optimized | MethodImplOptions.NoInlining)]
    static long Tiny(long value) => value + 1;

    [MethodImpl(Optimized | MethodImplOptions.NoInlining)]
    static long Other(long value) => value + 2;

    [MethodImpl(Optimized)]
    static void Chatty(int calls)
    {
        long value = 0;
        for (int i = 0; i < calls; i++)
            value = Tiny(value);
        sink = value;
    }

    [MethodImpl(Optimized)]
    static void Alternating(int calls)
    {
        long value = 0;
        for (int i = 0; i < calls; i += 2)
            value = Other(Tiny(value));
        sink = value;
    }

    static void Main(string[] arguments)
    {
        foreach (string name in arguments[1..])
        {
            int calls = int.Parse(arguments[0]);
            double start = Clock.RunningMs();
            long wall = Stopwatch.GetTimestamp();
            switch (name)
            {
                case "Sleep": Sleep(); break;
                case "Spin": Spin(); break;
                case "Chatty": Chatty(calls); break;
                case "Alternating": Alternating(calls); break;
            }
            double elapsed = Stopwatch.GetElapsedTime(wall).TotalMilliseconds;
            Console.WriteLine(FormattableString.Invariant($"{name} {Clock.RunningMs() - start} {elapsed} {Environment.WorkingSet}"));
        }
    }
}
