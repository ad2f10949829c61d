// Its calls, waits and allocations are known. The tests find lines by the words after them.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Bakery;

sealed class Loaf
{
    public long Grams;
}

static class Oven
{
    public static void Warm(int milliseconds)
    {
        Thread.Sleep(milliseconds); // Warm
    }

    public static long Knead(int milliseconds)
    {
        long turns = 0; // Knead
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < milliseconds || turns < 1_000_000;)
            turns++;
        return turns;
    }

    public static async Task<int> Rise<T>(T dough)
    {
        for (int i = 0; i < 3; i++) // Rise
            await Task.Delay(1);
        return 1;
    }

    public static IEnumerable<int> Weights(int count)
    {
        for (int i = 0; i < count; i++) // Weights
            yield return 500 + i;
    }

    public static List<Loaf> Bake(int count)
    {
        return Weights(count) // Bake
            .Where(grams => grams > 0) // first lambda
            .Select(grams => Shape(grams)).ToList();

        static Loaf Shape(int grams) => new Loaf { Grams = grams }; // Shape
    }
}

static class Program
{
    static List<Loaf> s_shelf;

    static void Main(string[] arguments)
    {
        Oven.Warm(arguments.Length > 0 ? int.Parse(arguments[0]) : 200);
        Oven.Knead(100);
        for (int i = 0; i < 4; i++)
            Oven.Rise("rye").Wait();
        s_shelf = Oven.Bake(1000);
        Oven.Bake(500);
        GC.Collect();
        Console.WriteLine(s_shelf.Count);
    }
}
