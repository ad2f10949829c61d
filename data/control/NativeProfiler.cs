using System;
using System.Runtime.InteropServices;

namespace Tenure.Control;

/// <summary>
/// The entry point of the profiler library. It is looked for among what the process has loaded,
/// and never loaded from here. Nothing allocates, so as to stay out of the recording.
/// </summary>
internal static unsafe class NativeProfiler
{
    private const int ReplySize = 512;

    // Tenure may attach later, but looking takes system calls.
    private const long SearchIntervalMs = 100;

    private static nint s_control;
    private static long s_nextSearchMs;

    /// <param name="command">A line of the control protocol, ending in a zero.</param>
    public static bool Send(ReadOnlySpan<byte> command) => Send(command, stackalloc byte[ReplySize]);

    public static (bool Recording, bool Allocations, bool Calls) ReadStatus()
    {
        Span<byte> reply = stackalloc byte[ReplySize];
        if (!Send("status\0"u8, reply) || !Has(reply, "recording=1"u8))
            return default;
        // The numbers are TnRecordAllocations, where 2 is off, and TnCallState, where it is on.
        bool allocations = Has(reply, " paused=0"u8) && !Has(reply, " allocations=2"u8);
        return (true, allocations, Has(reply, " calls=2"u8));
    }

    private static bool Has(ReadOnlySpan<byte> reply, ReadOnlySpan<byte> item) => reply.IndexOf(item) >= 0;

    private static bool Send(ReadOnlySpan<byte> command, Span<byte> reply)
    {
        var control = (delegate* unmanaged[Cdecl]<byte*, byte*, int, int>)FindControl();
        fixed (byte* line = command, buffer = reply)
            return control != null && control(line, buffer, reply.Length) == 1;
    }

    private static nint FindControl()
    {
        if (s_control != 0 || Environment.TickCount64 < s_nextSearchMs)
            return s_control;
        nint library = OperatingSystem.IsWindows() ? FindOnWindows() : FindOnUnix();
        if (library != 0 && NativeLibrary.TryGetExport(library, "tenure_control", out nint control))
            s_control = control;
        else
            s_nextSearchMs = Environment.TickCount64 + SearchIntervalMs;
        return s_control;
    }

    private static nint FindOnWindows()
    {
        fixed (char* name = "tenure-profiler.dll")
            return GetModuleHandleW(name);
    }

    // Which library has dlopen depends on the C library, but the host always links to it.
    private static nint FindOnUnix()
    {
        const int Lazy = 1, NoLoad = 4;
        if (!OperatingSystem.IsLinux()
            || !NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "dlopen", out nint dlopen))
            return 0;
        fixed (byte* soname = "libtenure-profiler.so\0"u8)
            return ((delegate* unmanaged[Cdecl]<byte*, int, nint>)dlopen)(soname, Lazy | NoLoad);
    }

    [DllImport("kernel32.dll", ExactSpelling = true)]
    private static extern nint GetModuleHandleW(char* name);
}
