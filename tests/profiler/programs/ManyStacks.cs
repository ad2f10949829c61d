// Allocates from more stacks than the cache holds, while another thread reads the cache, and then
// many times from one stack. With an argument, each of 2^17 stacks allocates 2,024 bytes instead.
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Leaf { }

sealed class Common { }

static class ManyStacks
{
    public static object Last;
    static bool wide;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Branch(int depth)
    {
        if (depth > 0)
            return Branch(depth - 1) + Branch(depth - 1) + 1;
        Last = wide ? new Leaf[250] : new Leaf();
        return 0;
    }

    static void Main(string[] arguments)
    {
        if (wide = arguments.Length > 0)
        {
            Branch(17);
            return;
        }
        var other = new Thread(() =>
        {
            for (int i = 0; i < 3_000_000; i++)
                Last = new Common();
        });
        other.Start();
        Branch(19);
        other.Join();
        for (int i = 0; i < 500_000; i++)
            Last = new Common();
    }
}
