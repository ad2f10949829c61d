// A web server, and clients that keep it busy.
using System;
using System.Linq;
using System.Net.Http;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
app.MapGet("/orders/{id}", async (int id) =>
{
    await Task.Yield();
    return id % 100 == 0 ? throw new InvalidOperationException()
        : Enumerable.Range(0, id % 7).Select(line => new { id, Name = $"Line {line}" }).ToList();
});
await app.StartAsync();
using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new(app.Urls.First()) };
await Task.WhenAll(Enumerable.Range(0, 8).Select(async _ =>
{
    for (int id = 0; id < int.Parse(args[0]) / 8; id++)
        (await client.GetAsync($"/orders/{id}")).Dispose();
}));
await app.StopAsync();
