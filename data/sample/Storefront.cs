using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

/// <summary>Serves made-up visitors. Nearly all that it allocates dies young.</summary>
sealed class Storefront(Catalog catalog, SessionStore sessions, int seed)
{
    readonly Random random = new(seed);

    public async Task ServeAsync(Stopwatch uptime, CancellationToken closing)
    {
        while (!closing.IsCancellationRequested)
        {
            await Task.Delay(20).ConfigureAwait(false);
            double busyness = 1 + Math.Sin(uptime.Elapsed.TotalSeconds / 2.5);
            for (int visitors = 2 + (int)(3 * busyness); visitors > 0; visitors--)
                HandleVisit();
        }
    }

    void HandleVisit()
    {
        List<Product> found = catalog.Search(random.Next(), limit: 8 + random.Next(24));
        Session session = sessions.Open("customer-" + random.Next(100_000));
        session.PageBytes = RenderPage(found).Length;
        foreach (Product product in found.Take(1 + random.Next(4)))
            session.Cart.Add(new CartLine(product, 1 + random.Next(3)));
        if (random.Next(4) == 0)
            Checkout.PlaceOrder(session);
    }

    static byte[] RenderPage(List<Product> products)
    {
        var page = new StringBuilder("<ul>");
        foreach (Product product in products.OrderBy(product => product.Price))
            page.Append(RenderProduct(product));
        return Encoding.UTF8.GetBytes(page.Append("</ul>").ToString());
    }

    static string RenderProduct(Product product) =>
        $"<li id=\"{product.Id}\">{product.Name}: {product.Price:F2}</li>";
}

sealed class CartLine(Product product, int quantity)
{
    public readonly Product Product = product;
    public readonly int Quantity = quantity;
}

sealed class Session(string customer)
{
    public readonly string Customer = customer;
    public readonly List<CartLine> Cart = new();
    public int PageBytes;
}

/// <summary>Keeps the latest sessions: they survive a collection or two, and then die.</summary>
sealed class SessionStore(int capacity)
{
    readonly Queue<Session> active = new(capacity);

    public Session Open(string customer)
    {
        var session = new Session(customer);
        lock (active)
        {
            if (active.Count == capacity)
                active.Dequeue();
            active.Enqueue(session);
        }
        return session;
    }
}
