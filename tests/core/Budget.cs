using System;
using System.Runtime.CompilerServices;

// Allocates 1,000 orders of 24 bytes in Fill and, when given an argument, as many notes of 32.
public static class Budget
{
    public sealed class Order { public long Id; }

    public sealed class Note { public long Id, Time; }

    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(bool withNotes)
    {
        for (int i = 0; i < 1000; i++)
        {
            kept = new Order();
            if (withNotes)
                kept = new Note();
        }
    }

    public static void Main(string[] arguments)
    {
        Fill(arguments.Length > 0);
        GC.Collect(2);
    }
}
