// Shows what a program that tenure-collect.exe starts can see, or ends it behind the runtime's back.
using System;
using System.Diagnostics;
using System.IO;
using System.IO.Pipes;
using System.Runtime.InteropServices;
using System.Security.AccessControl;
using System.Security.Principal;
using System.Text;
using System.Threading;

static class Probe
{
    public static volatile object Sink;

    [DllImport("kernel32")] static extern void ExitProcess(int status);

    static string GetRights(string name)
    {
        using var pipe = new NamedPipeClientStream(name);
        pipe.Connect(10_000);
        return pipe.GetAccessControl().GetSecurityDescriptorSddlForm(AccessControlSections.Owner | AccessControlSections.Access);
    }

    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
        switch (arguments[0])
        {
            case "echo":
                output.WriteLine(Environment.CurrentDirectory);
                foreach (string argument in arguments[1..]) output.WriteLine(argument);
                break;
            case "rights":
                output.WriteLine(WindowsIdentity.GetCurrent().User);
                output.WriteLine(GetRights($"tenure-{Environment.ProcessId}-{Process.GetCurrentProcess().StartTime.ToFileTime()}"));
                output.WriteLine(GetRights(Environment.GetEnvironmentVariable("TENURE_SOCKET")[@"\\.\pipe\".Length..]));
                break;
            case "exit":
                for (int i = 0; i < 3; i++) new Thread(() => { for (; ; ) Sink = new object(); }).Start();
                Thread.Sleep(300);
                ExitProcess(9);
                break;
        }
    }
}
