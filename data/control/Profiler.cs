using System;
using System.Text;

namespace Tenure.Control;

/// <summary>
/// Drives Tenure from the program that it profiles. Any thread may call. Without the profiler
/// nothing happens, and every answer is false.
/// </summary>
public static class Profiler
{
    private const int MaxMarkLength = 1000;

    /// <summary>Whether the profiler is in this process, recording or not.</summary>
    public static bool IsPresent => NativeProfiler.Send("status\0"u8);

    /// <summary>Whether a recording is under way.</summary>
    public static bool IsRecording => NativeProfiler.ReadStatus().Recording;

    /// <summary>The switch for allocations. It stays off in a run that records none.</summary>
    public static bool RecordsAllocations
    {
        get => NativeProfiler.ReadStatus().Allocations;
        set => NativeProfiler.Send(value ? "allocations on\0"u8 : "allocations off\0"u8);
    }

    /// <summary>The switch for calls. It stays off in a run without <c>--calls</c>.</summary>
    public static bool RecordsCalls
    {
        get => NativeProfiler.ReadStatus().Calls;
        set => NativeProfiler.Send(value ? "calls on\0"u8 : "calls off\0"u8);
    }

    /// <summary>Names this moment, in one line of up to 1,000 characters.</summary>
    public static void Mark(string? text)
    {
        ReadOnlySpan<byte> verb = "mark "u8;
        ReadOnlySpan<char> kept = text.AsSpan(0, Math.Min(text?.Length ?? 0, MaxMarkLength));
        Span<byte> command = stackalloc byte[verb.Length + 3 * kept.Length + 1];
        verb.CopyTo(command);
        int end = verb.Length + Encoding.UTF8.GetBytes(kept, command[verb.Length..]);
        foreach (ref byte unit in command[..end])
            unit = Math.Max(unit, (byte)' ');
        command[end] = 0;
        NativeProfiler.Send(command);
    }

    /// <summary>Takes a snapshot of the heap, and waits for it.</summary>
    /// <returns>Whether one was taken.</returns>
    public static bool TakeSnapshot() => NativeProfiler.Send("snapshot\0"u8);
}
