// Heaps.cs loads this into a collectible context.
namespace Plugins;

public sealed class Greeter
{
    public static readonly byte[] Table = new byte[100];
    public readonly byte[] State = new byte[1000];
}
