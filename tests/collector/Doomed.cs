// Prints its pid, and then waits for a signal in a way that its argument names.
using System;
using System.Runtime.InteropServices;

static class Doomed
{
    // The runtime cannot suspend a thread that is in this.
    [DllImport("libc"), SuppressGCTransition]
    static extern int sem_wait(byte[] semaphore);

    [DllImport("libc")]
    static extern nint write(int descriptor, byte[] text, nint length);

    static void Main(string[] arguments)
    {
        byte[] complaint = "ran on\n"u8.ToArray();
        byte[] semaphore = new byte[64];
        write(1, complaint, 0);
        int collections = GC.CollectionCount(2);
        Console.WriteLine(Environment.ProcessId);
        while (arguments[0] == "stuck")
            sem_wait(semaphore);
        while (GC.CollectionCount(2) == collections)
            continue;
        write(1, complaint, complaint.Length);
    }
}
