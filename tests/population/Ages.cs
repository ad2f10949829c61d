// Of 6,000 markers of 40 bytes, 3,000 die in generation 0, 2,000 in generation 2, and 1,000 stay.
using System;
using System.Runtime.CompilerServices;

class Marker
{
    public long A, B, C;
}

static class Ages
{
    static Marker[] brief, lasting, kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(ref Marker[] markers, int count)
    {
        markers = new Marker[count];
        for (int i = 0; i < count; i++)
            markers[i] = new Marker();
    }

    static void Main()
    {
        Fill(ref lasting, 2000);
        Fill(ref kept, 1000);
        while (GC.GetGeneration(lasting) < 2 || GC.GetGeneration(kept) < 2)
            GC.Collect();
        Fill(ref brief, 3000);
        brief = lasting = null;
        GC.Collect();
    }
}
