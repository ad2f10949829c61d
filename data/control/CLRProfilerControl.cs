using System;
using Tenure.Control;

/// <summary>CLR Profiler's interface, for programs that were written against it.</summary>
public static class CLRProfilerControl
{
    /// <inheritdoc cref="Profiler.IsPresent"/>
    public static bool ProcessIsUnderProfiler => Profiler.IsPresent;

    /// <inheritdoc cref="Profiler.RecordsAllocations"/>
    public static bool AllocationLoggingActive
    {
        get => Profiler.RecordsAllocations;
        set => Profiler.RecordsAllocations = value;
    }

    /// <inheritdoc cref="Profiler.RecordsCalls"/>
    public static bool CallLoggingActive
    {
        get => Profiler.RecordsCalls;
        set => Profiler.RecordsCalls = value;
    }

    /// <summary>
    /// Makes a mark. If its text is the value of <c>OMV_KILLPROCESS_MARKER</c>, the program ends.
    /// </summary>
    public static void LogWriteLine(string? comment)
    {
        if (!Profiler.IsRecording)
            return;
        Profiler.Mark(comment);
        if (comment != null && comment == Environment.GetEnvironmentVariable("OMV_KILLPROCESS_MARKER"))
            Environment.Exit(1);
    }

    /// <summary>Makes a mark of the formatted text.</summary>
    public static void LogWriteLine(string format, params object?[] args)
    {
        if (Profiler.IsRecording)
            Profiler.Mark(string.Format(format, args));
    }

    /// <summary>Takes a snapshot of the heap, and waits for it.</summary>
    public static void DumpHeap() => Profiler.TakeSnapshot();
}
