// Serialises, parses and queries orders: short-lived objects from library code, at modest depth.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;

record Line(string Product, int Quantity, decimal Price);

record Order(int Id, string Customer, DateTime Placed, List<Line> Lines, Dictionary<string, string> Tags);

static class Json
{
    static Order MakeOrder(int id) => new(
        id, "customer-" + id % 97, new DateTime(2020, 1, 1).AddMinutes(id),
        Enumerable.Range(0, 1 + id % 7).Select(n => new Line("product-" + (id + n) % 31, 1 + n, 1.5m * n)).ToList(),
        new() { ["channel"] = id % 2 == 0 ? "web" : "shop", ["region"] = "region-" + id % 5 });

    static void Main(string[] arguments)
    {
        decimal total = 0;
        for (int round = int.Parse(arguments[0]); round > 0; round--)
        {
            string text = JsonSerializer.Serialize(Enumerable.Range(round, 100).Select(MakeOrder).ToList());
            total += JsonSerializer.Deserialize<List<Order>>(text)
                .SelectMany(order => order.Lines)
                .GroupBy(line => line.Product)
                .Select(lines => lines.Sum(line => line.Price * line.Quantity))
                .OrderByDescending(sum => sum)
                .First();
        }
        Console.WriteLine(total);
    }
}
