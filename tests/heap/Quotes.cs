// Leaks 2,000 services that dependency injection makes, through a handler that the framework wraps.
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Options;

namespace Quotes;

public class Pricing;

public class Service
{
    readonly byte[] rates = new byte[1000];

    public Service(IOptionsMonitor<Pricing> options) => options.OnChange(_ => rates[0]++);
}

static class Program
{
    static ServiceProvider provider;

    static void Main()
    {
        provider = new ServiceCollection().AddOptions().AddTransient<Service>().BuildServiceProvider();
        for (int i = 0; i < 2000; i++)
            provider.GetRequiredService<Service>();
    }
}
