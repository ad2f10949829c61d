// Builds heaps whose shapes are known. Each line of input names a method of Orders, and its
// argument if it has one; the answer is its result, or "done".
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Heaps;

sealed class Payload
{
    public readonly byte[] Bytes = new byte[1000];

    public Payload() => Bytes.AsSpan().Fill(1);
}

sealed class Order { public readonly Payload Payload = new(); }

sealed class Subscriber
{
    readonly Payload payload = new();

    public void OnChanged(object sender, EventArgs arguments) => GC.KeepAlive(payload);
}

sealed class Poller
{
    readonly Payload payload = new();
    public Timer Timer;

    public void Poll(object state) => GC.KeepAlive(payload);
}

// Lacks Equals and GetHashCode.
sealed class BrokenKey { public int Id; }

sealed class Link { public Link Next; }

sealed class Tail { }

sealed class Leaf { public Leaf Neighbour; }

sealed class Key { }

sealed class Attachment
{
    public object Owner;
    public byte[] Bytes;
}

sealed class Owner { public byte[] Shared { get; set; } }

sealed class Pair { public Owner First, Second; }

sealed class Scrap { public long Value; }

sealed class Stuck
{
    public static readonly ManualResetEventSlim Blocked = new();

    ~Stuck()
    {
        Blocked.Set();
        Thread.Sleep(Timeout.Infinite);
    }
}

sealed class PluginContext() : AssemblyLoadContext(isCollectible: true);

struct InGen1 { public long Value; }
struct InGen2 { public long Value; }
struct InLarge { public long Value; }
struct InPinned { public long Value; }

static class Holders
{
    public static readonly List<Order> Orders = new();
    public static event EventHandler Changed;
    public static readonly ObservableCollection<int> Watched = new();
    public static readonly Dictionary<int, EventHandler> Routes = new();
    public static readonly Dictionary<BrokenKey, Payload> Cache = new();
    public static readonly List<Func<int>> Callbacks = new();
    public static readonly ConditionalWeakTable<Key, Attachment> Table = new();
    public static readonly object[] Slots = new object[8];
    public static Key Key;
    public static Pair Pair;
    public static Link Head { get; set; }
    public static object Plugin;
    public static List<int> Roomy;
    public static string[] Names;
    public static Leaf[][] Leaves;
    public static object Last;
}

static class Registry<T>
{
    public static readonly List<T> Items = new();
}

static class Orders
{
    public static void Register(int count)
    {
        for (int index = 0; index < count; index++)
            Registry<Order>.Items.Add(new Order());
    }

    public static void HoldByHandle() => GCHandle.Alloc(new object[] { Holders.Last = new Scrap() });
    public static int Pid() => Environment.ProcessId;

    public static void AddOrders(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Orders.Add(new Order());
    }

    public static void Subscribe(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Changed += new Subscriber().OnChanged;
    }

    public static void Observe(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Watched.CollectionChanged += new Subscriber().OnChanged;
    }

    public static void Route(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Routes[0] = Holders.Routes.GetValueOrDefault(0) + new Subscriber().OnChanged;
    }

    public static void StartPollers(int count)
    {
        for (int index = 0; index < count; index++)
        {
            var poller = new Poller();
            poller.Timer = new Timer(poller.Poll, null, TimeSpan.FromHours(1), TimeSpan.FromHours(1));
        }
    }

    public static void LookUp(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Cache.TryAdd(new BrokenKey { Id = 7 }, new Payload());
    }

    public static void Capture(int count)
    {
        for (int index = 0; index < count; index++)
        {
            var payload = new Payload();
            Holders.Callbacks.Add(() => payload.Bytes.Length);
        }
    }

    public static void Churn(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Slots[index % 4] = new Scrap { Value = index };
    }

    public static void Attach()
    {
        Holders.Table.Add(Holders.Key = new Key(), new Attachment { Bytes = new byte[10_000_000] });
        var lost = new Key();
        Holders.Table.Add(lost, new Attachment { Owner = lost });
    }

    public static void Share()
    {
        var shared = new byte[1_000_000];
        Holders.Pair = new Pair { First = new() { Shared = shared }, Second = new() { Shared = shared } };
    }

    public static void Chain(int count)
    {
        var link = Holders.Head = new Link();
        for (int index = 1; index < count; index++)
            link = link.Next = new Link();
    }

    sealed class Strand { public object Next; }

    public static void Dangle(int count)
    {
        object next = new Tail();
        for (int index = 0; index < count; index++)
            next = new Strand { Next = next };
        Holders.Slots[4] = next;
    }

    // In arrays of a million; every other leaf also refers to one that lies far from it.
    public static void Spread(int millions)
    {
        Holders.Leaves = new Leaf[millions][];
        for (int row = 0; row < millions; row++)
        {
            var leaves = Holders.Leaves[row] = new Leaf[1_000_000];
            for (int index = 0; index < leaves.Length; index++)
                leaves[index] = new Leaf();
            for (int index = 0; index < leaves.Length; index += 2)
                leaves[index].Neighbour = leaves[index * 7919L % leaves.Length];
        }
    }

    public static unsafe void TouchNative(int megabytes) =>
        NativeMemory.Fill(NativeMemory.Alloc((nuint)megabytes * 1_000_000), (nuint)megabytes * 1_000_000, 1);

    public static void LoadPlugin(string path)
    {
        var context = new PluginContext();
        Holders.Plugin = context.LoadFromAssemblyPath(path).CreateInstance("Plugins.Greeter");
        context.Unload();
    }

    public static void DropPlugin() => Holders.Plugin = null;

    public static void Collect(int count)
    {
        for (int index = 0; index < count; index++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    public static void Place()
    {
        Holders.Slots[0] = new InGen2[10];
        Holders.Slots[1] = new InLarge[20_000];
        Holders.Slots[2] = GC.AllocateArray<InPinned>(10, pinned: true);
        Collect(2);
        Holders.Slots[3] = new InGen1[10];
    }

    // What the runtime says of those four; it calls the large and pinned heaps generation 2.
    public static string Generations() =>
        string.Join(' ', Array.ConvertAll(Holders.Slots[..4], GC.GetGeneration));

    public static void Repeat(int count)
    {
        Holders.Names = new string[count];
        for (int index = 0; index < count; index++)
            Holders.Names[index] = new string('z', 101);
    }

    public static void Reserve(int capacity) => Holders.Roomy = new List<int>(capacity) { 1, 2, 3 };

    public static void Pin(int count)
    {
        for (int index = 0; index < count; index++)
            GCHandle.Alloc(new char[100], GCHandleType.Pinned);
    }

    public static void ChurnLarge(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Last = new long[25_000];
        Holders.Last = null;
    }

    public static void Abandon(int count)
    {
        for (int index = 0; index < count; index++)
            Holders.Last = new Stuck();
        Holders.Last = null;
    }

    public static void BlockFinalizer()
    {
        Abandon(1);
        while (!Stuck.Blocked.Wait(10))
            GC.Collect();
    }

    static void Main()
    {
        while (Console.ReadLine()?.Split(' ', 2) is string[] words)
        {
            object[] arguments = words.Length == 1 ? [] : [int.TryParse(words[1], out int number) ? number : words[1]];
            Console.WriteLine(typeof(Orders).GetMethod(words[0]).Invoke(null, arguments) ?? "done");
        }
    }
}
