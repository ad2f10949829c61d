// Built twice, so that different names come to lie at the same addresses.
#if SECOND
namespace Second;
#else
namespace First;
#endif

public class Part;

public static class Entry
{
    static object sink;

    public static void Run()
    {
        for (int i = 0; i < 10; i++) sink = new Part();
        sink = new System.Collections.Generic.List<Part>();
    }
}
