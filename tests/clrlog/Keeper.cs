using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Kept { public long Value; }
class Dropped { public long Value; }
class Finalized { ~Finalized() { } }

// Keeps 1,000 objects, and 1,000 more for each line that it reads.
static class Keeper {
  static readonly List<Kept> All = new();
  public static object Last;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Fill() {
    for (int i = 0; i < 1000; i++) {
      Last = new Dropped();
      All.Add(new Kept());
    }
    for (int i = 0; i < 10; i++)
      Last = new Finalized();
    Last = null;
    GCHandle.Alloc(All);
  }

  static int Main(string[] arguments) {
    do {
      Fill();
      GC.Collect(0);
      GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
      GC.Collect(2, GCCollectionMode.Forced, blocking: false);
      Console.WriteLine("filled");
    } while (Console.ReadLine() != null);
    return arguments.Length;
  }
}
