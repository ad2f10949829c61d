// A service that loads and unloads the plugins it is given. It prints its port, serves until its
// input ends, and then prints the runtime's own counts.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Runtime.Loader;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
var recent = new ConcurrentDictionary<int, Soak.Order>();
object scratch;
app.MapGet("/orders/{id}", async (int id) =>
{
    await Task.Yield();
    scratch = new byte[40_000]; // So that young collections come between the snapshots.
    var lines = Enumerable.Range(0, 1 + id % 7).Select(line => new Soak.Line(line, $"Line {line}"));
    return recent[id % 5000] = new Soak.Order(id, lines.ToArray());
});
app.MapGet("/plugins/{id}", (int id) =>
{
    var context = new AssemblyLoadContext("plugin", isCollectible: true);
    context.LoadFromAssemblyPath(args[id % args.Length]).GetExportedTypes()
        .Single(type => type.Name == "Entry").GetMethod("Run").Invoke(null, null);
    context.Unload();
    return new { id };
});
await app.StartAsync();
Console.WriteLine(new Uri(app.Urls.First()).Port);
Console.ReadLine();
await app.StopAsync();
Console.WriteLine($"{System.Runtime.GCSettings.IsServerGC} {GC.GetTotalAllocatedBytes(precise: true)} "
    + $"{GC.CollectionCount(0)} {GC.CollectionCount(1)} {GC.CollectionCount(2)}");

namespace Soak
{
    record Line(int Number, string Name);
    record Order(int Id, Line[] Lines);
}
