// Listens to the runtime's events of one keyword, causes some, and prints the first that it hears.
// Without a keyword, it boxes 1,000 values for each line of its input.
using System;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;

public struct Crate { public long Weight; }

public class Listener : EventListener
{
    static volatile string heard;
    static volatile object sink;
    static string wanted;

    protected override void OnEventWritten(EventWrittenEventArgs data)
    {
        if (data.EventName.StartsWith(wanted)) heard = wanted;
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0)
        {
            for (Console.WriteLine("ready"); Console.ReadLine() != null; Console.WriteLine("done"))
                for (int i = 0; i < 1000; i++) sink = new Crate { Weight = i };
            return;
        }
        wanted = arguments[1];
        var runtime = EventSource.GetSources().Single(each => each.Name.EndsWith("DotNETRuntime"));
        using var listener = new Listener();
        listener.EnableEvents(runtime, EventLevel.Verbose, (EventKeywords)long.Parse(arguments[0]));
        while (heard == null)
        {
            ThreadPool.QueueUserWorkItem(_ => GC.Collect());
            Thread.Sleep(10);
        }
        Console.WriteLine(heard);
    }
}
