// C# never asks for a tail call, so this writes an assembly that does. It needs .NET 9 or later.
//
//   Even(n) and Odd(n) hand over to each other until n is 0; a negative n makes Even call Fail.
//   Jump(n) jumps to Even. Guard(n) catches what Fail throws, and then hands over to Leaf.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

static class Tails
{
    static void Main(string[] arguments)
    {
        if (arguments[0] == "write")
        {
            Write(arguments[1]);
            return;
        }
        Type type = AssemblyLoadContext.Default.LoadFromAssemblyPath(arguments[1]).GetType("Tail");
        Func<int, int> Get(string name) => type.GetMethod(name).CreateDelegate<Func<int, int>>();
        Console.WriteLine(Get("Even")(int.Parse(arguments[2])));
        Console.WriteLine(Get("Jump")(0));
        try { Get("Even")(-1); } catch (InvalidOperationException) { }
        Console.WriteLine(Get("Guard")(5));
    }

    static void HandOver(ILGenerator code, MethodInfo method, int step)
    {
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4, step);
        code.Emit(OpCodes.Add);
        code.Emit(OpCodes.Tailcall);
        code.Emit(OpCodes.Call, method);
    }

    static void Write(string path)
    {
        Type builder = Type.GetType("System.Reflection.Emit.PersistedAssemblyBuilder, System.Reflection.Emit");
        var assembly = (AssemblyBuilder)Activator.CreateInstance(builder, new AssemblyName("Tail"),
            typeof(object).Assembly, null);
        TypeBuilder type = assembly.DefineDynamicModule("Tail").DefineType("Tail", TypeAttributes.Public);
        MethodBuilder Define(string name) => type.DefineMethod(name,
            MethodAttributes.Public | MethodAttributes.Static, typeof(int), new[] { typeof(int) });
        MethodBuilder even = Define("Even"), odd = Define("Odd"), fail = Define("Fail"),
            jump = Define("Jump"), guard = Define("Guard"), leaf = Define("Leaf");

        ILGenerator code = even.GetILGenerator();
        Label positive = code.DefineLabel(), done = code.DefineLabel(), more = code.DefineLabel();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4_0);
        code.Emit(OpCodes.Bge_S, positive);
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Call, fail);
        code.Emit(OpCodes.Ret);
        code.MarkLabel(positive);
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Brtrue_S, more);
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Br_S, done);
        code.MarkLabel(more);
        HandOver(code, odd, -1);
        code.MarkLabel(done);
        code.Emit(OpCodes.Ret);

        code = odd.GetILGenerator();
        HandOver(code, even, -1);
        code.Emit(OpCodes.Ret);

        fail.GetILGenerator().ThrowException(typeof(InvalidOperationException));
        jump.GetILGenerator().Emit(OpCodes.Jmp, even);

        code = guard.GetILGenerator();
        code.BeginExceptionBlock();
        code.Emit(OpCodes.Ldc_I4_M1);
        code.Emit(OpCodes.Call, even);
        code.Emit(OpCodes.Pop);
        code.BeginCatchBlock(typeof(InvalidOperationException));
        code.Emit(OpCodes.Pop);
        code.EndExceptionBlock();
        HandOver(code, leaf, 0);
        code.Emit(OpCodes.Ret);

        code = leaf.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ret);

        type.CreateType();
        builder.GetMethod("Save", new[] { typeof(string) }).Invoke(assembly, new object[] { path });
    }
}
