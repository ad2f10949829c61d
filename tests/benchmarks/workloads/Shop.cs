// A small JSON service on Kestrel. It prints its port, and serves until its input ends.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
var recent = new ConcurrentDictionary<int, object>();
app.MapGet("/orders/{id}", async (int id) =>
{
    await Task.Yield();
    var lines = Enumerable.Range(0, 1 + id % 7).Select(line => new { id, Name = $"Line {line}", Price = 1.5m * line }).ToList();
    return recent[id % 1000] = new { Lines = lines, Total = lines.Sum(line => line.Price) };
});
// What a recorder might never forget: threads that come and go, and texts of ever new lengths.
app.MapGet("/churn/{id}", (int id) =>
{
    if (id % 50 == 0)
        new Thread(() => recent[0] = new int[id % 100]) { Name = $"Worker {id}" }.Start();
    string text = new('x', (int)Math.Exp(Random.Shared.NextDouble() * 11));
    return new { (text + id).Length, Upper = text.ToUpperInvariant().Length };
});
await app.StartAsync();
Console.WriteLine(new Uri(app.Urls.First()).Port);
Console.ReadLine();
await app.StopAsync();
