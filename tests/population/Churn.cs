// Makes about as many allocations as its argument says, of many types and sizes from many stacks.
// Most die at once, some last a while, and one in 200 is kept.
using System;
using System.Collections.Generic;

class Node<T>
{
    public T Value;
    public object Next;
}

static class Churn
{
    static readonly object[] Recent = new object[50_000];
    static readonly List<object> Kept = new();
    static readonly Random Dice = new(1);
    static object last;

    static object Make(int kind) => (kind % 8) switch
    {
        0 => new byte[Dice.Next(100_000) == 0 ? 200_000 : Dice.Next(8) * 24],
        1 => new string('x', 1 + Dice.Next(4) * 8),
        2 => new Node<int>(),
        3 => new Node<decimal>(),
        4 => new Node<string>(),
        5 => new int[Dice.Next(4) * 4],
        6 => new List<long>(),
        _ => (object)kind,
    };

    static void Keep(object made)
    {
        int roll = Dice.Next(200);
        if (roll == 0)
            Kept.Add(made);
        else if (roll < 6)
            Recent[Dice.Next(Recent.Length)] = made;
        last = made;
    }

    // The bits of `path` choose the callers.
    static int Left(int path, int depth) => Descend(path, depth) + 1;

    static int Right(int path, int depth) => Descend(path, depth) + 2;

    static int Descend(int path, int depth)
    {
        if (depth > 0)
            return (path >> depth & 1) == 0 ? Left(path, depth - 1) : Right(path, depth - 1);
        for (int i = 0; i < 200; i++)
            Keep(Make(path + i % 3));
        return 0;
    }

    static void Main(string[] arguments)
    {
        for (long left = long.Parse(arguments[0]); left > 0; left -= 200)
            Descend(Dice.Next(512), 8);
    }
}
