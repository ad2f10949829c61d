// A small web shop with one memory leak, for trying Tenure.
//
// Take two snapshots a few seconds apart and compare them: Shop.Receipt grows. Show Who Allocated
// leads to Checkout.IssueReceipt, and the path to the root leads to ReceiptCache.Recent.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

static class Program
{
    const int Workers = 3;

    // The shop closes by itself, so that a forgotten one cannot fill the machine.
    const double DefaultSeconds = 600;

    static int Main(string[] arguments)
    {
        double seconds = DefaultSeconds;
        if (arguments.Length > 0 &&
            !double.TryParse(arguments[0], NumberStyles.Float, CultureInfo.InvariantCulture, out seconds))
        {
            Console.Error.WriteLine("Usage: Shop [SECONDS]");
            return 2;
        }

        var catalog = new Catalog(products: 5000);
        var sessions = new SessionStore(capacity: 1500);
        using var closing = new CancellationTokenSource(TimeSpan.FromSeconds(seconds));
        var uptime = Stopwatch.StartNew();
        var tasks = new Task[Workers + 1];
        for (int worker = 0; worker < Workers; worker++)
            tasks[worker] = new Storefront(catalog, sessions, worker).ServeAsync(uptime, closing.Token);
        tasks[Workers] = new SalesReport(catalog).PublishAsync(closing.Token);

        Console.WriteLine("The shop is open.");
        Task.WaitAll(tasks);
        Console.WriteLine($"The shop is closed, after {Checkout.Orders} orders.");
        return 0;
    }
}
