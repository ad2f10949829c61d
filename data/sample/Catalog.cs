using System.Collections.Generic;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

sealed class Product(int id, string name, decimal price)
{
    public readonly int Id = id;
    public readonly string Name = name;
    public readonly decimal Price = price;
}

/// <summary>Loaded once and kept for good: large, but no leak.</summary>
sealed class Catalog
{
    static readonly string[] Materials = ["Oak", "Steel", "Linen", "Copper", "Glass", "Wool", "Clay"];
    static readonly string[] Things = ["lamp", "chair", "kettle", "shelf", "blanket", "bowl"];

    public readonly Product[] Products;

    public Catalog(int products)
    {
        Products = new Product[products];
        for (int id = 0; id < products; id++)
        {
            string name = $"{Materials[id % Materials.Length]} {Things[id % Things.Length]} no. {id}";
            Products[id] = new Product(id, name, 4.95m + id % 200);
        }
    }

    public List<Product> Search(int query, int limit)
    {
        var found = new List<Product>();
        for (int rank = 0; rank < limit; rank++)
            found.Add(Products[(query % Products.Length + rank * 37) % Products.Length]);
        return found;
    }
}

/// <summary>Its buffers land on the large object heap, which brings on full collections.</summary>
sealed class SalesReport(Catalog catalog)
{
    public long PublishedBytes;

    public async Task PublishAsync(CancellationToken closing)
    {
        for (int tick = 1; !closing.IsCancellationRequested; tick++)
        {
            await Task.Delay(100).ConfigureAwait(false);
            if (tick % 6 == 0)
                PublishedBytes += Export().Length;
        }
    }

    byte[] Export()
    {
        var table = new StringBuilder();
        foreach (Product product in catalog.Products)
            table.Append(product.Id).Append(',').Append(product.Name).Append(',').Append(product.Price).Append('\n');
        return Encoding.UTF8.GetBytes(table.ToString());
    }
}
