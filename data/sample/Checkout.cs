using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Shop;

sealed class Receipt(int order, string customer, decimal total, byte[] document)
{
    public readonly int Order = order;
    public readonly string Customer = customer;
    public readonly decimal Total = total;
    public readonly byte[] Document = document;
}

static class Checkout
{
    public static int Orders;

    public static void PlaceOrder(Session session)
    {
        int order = Interlocked.Increment(ref Orders);
        ReceiptCache.Remember(IssueReceipt(order, session));
    }

    // An inlined method is missing from stacks, and this is the one to find.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Receipt IssueReceipt(int order, Session session)
    {
        decimal total = session.Cart.Sum(line => line.Product.Price * line.Quantity);
        var document = new byte[1200 + 160 * session.Cart.Count];
        for (int index = 0; index < document.Length; index++)
            document[index] = (byte)(order + index | 1);
        return new Receipt(order, session.Customer, total, document);
    }
}

/// <summary>Meant to keep only the last hundred receipts, for printing again.</summary>
static class ReceiptCache
{
    const int Capacity = 100;

    static readonly Dictionary<string, Receipt> Recent = new();

    public static void Remember(Receipt receipt)
    {
        lock (Recent)
        {
            Recent["order-" + receipt.Order] = receipt;
            // The leak: this key never matches the one above, so nothing is ever removed.
            Recent.Remove("order:" + (receipt.Order - Capacity));
        }
    }
}
