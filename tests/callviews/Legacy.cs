// Written against CLR Profiler's interface, and knows nothing of Tenure.
using System;

sealed class Seen { }
sealed class Unseen { }

static class Legacy
{
    static readonly object[] Kept = new object[200];

    static void Counted() { }
    static void Uncounted() { }

    static void Report() => Console.WriteLine(
        $"{CLRProfilerControl.ProcessIsUnderProfiler} {CLRProfilerControl.AllocationLoggingActive} " +
        $"{CLRProfilerControl.CallLoggingActive}");

    static void Work(int from, Func<object> make, Action call)
    {
        for (int i = from; i < from + 100; i++)
        {
            Kept[i] = make();
            call();
        }
    }

    static void Main(string[] arguments)
    {
        Report();
        if (arguments.Length > 0)
        {
            Console.ReadLine();
            while (!CLRProfilerControl.ProcessIsUnderProfiler)
                System.Threading.Thread.Sleep(10);
        }
        CLRProfilerControl.AllocationLoggingActive = false;
        CLRProfilerControl.CallLoggingActive = false;
        Report();
        Work(0, () => new Unseen(), Uncounted);
        CLRProfilerControl.AllocationLoggingActive = true;
        CLRProfilerControl.CallLoggingActive = true;
        Report();
        CLRProfilerControl.LogWriteLine("größe\n{0}");
        Work(100, () => new Seen(), Counted);
        CLRProfilerControl.LogWriteLine("made {0} of {1}", 100, "each");
        CLRProfilerControl.DumpHeap();
        Array.Clear(Kept);
        Console.WriteLine("done");
    }
}
