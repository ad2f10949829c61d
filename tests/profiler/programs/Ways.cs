// Makes 1,000 objects in each way that the runtime has.
using System;
using System.Runtime.CompilerServices;

namespace Ways;

struct Boxed;
struct BoxedOptimized;
struct FromNullable;
struct FromArray;
struct Activated;
enum FromNumber;
delegate void Combined();
class Cloned { public object Clone() => MemberwiseClone(); }
class Generic;
class Uninitialized;
class Invoked;
class Element;

static class Program
{
    static object Sink;

    static T Make<T>() where T : new() => new T();

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static object BoxOptimized() => new BoxedOptimized();

    static object Box(FromNullable? value) => value;

    static void Main()
    {
        var array = new FromArray[1];
        var cloned = new Cloned();
        Combined combined = Main;
        Func<object>[] ways =
        [
            () => new Boxed(), BoxOptimized, () => Box(new FromNullable()), () => array.GetValue(0),
            () => Activator.CreateInstance(typeof(Activated)), () => Enum.ToObject(typeof(FromNumber), 0),
            () => combined + combined, cloned.Clone, Make<Generic>,
            () => RuntimeHelpers.GetUninitializedObject(typeof(Uninitialized)),
            () => typeof(Invoked).GetConstructor([]).Invoke(null),
            () => Array.CreateInstance(typeof(Element), 1),
        ];
        foreach (var way in ways)
            for (int i = 0; i < 1000; i++)
                Sink = way();
    }
}
