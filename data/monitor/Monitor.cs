// A monitor for Tenure's traced calls: it prints each thread's calls as an indented list.
//
//   dotnet build -o out
//   tenure run --trace-values --trace-command 'dotnet out/Monitor.dll' -- dotnet App.dll
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;

var starts = new Dictionary<(long Process, long Thread, long Depth), long>();
bool complete = true;

while (Console.ReadLine() is string line)
{
    using JsonDocument document = JsonDocument.Parse(line);
    JsonElement call = document.RootElement;
    long Number(string name) => call.GetProperty(name).GetInt64();

    string kind = call.GetProperty("event").GetString();
    if (kind == "end")
        complete &= call.GetProperty("complete").GetBoolean();
    if (kind is not ("enter" or "leave" or "unwind"))
        continue;

    var frame = (Process: Number("pid"), Thread: Number("thread"), Depth: Number("depth"));
    string text = $"[{frame.Thread}] {new string(' ', 2 * (int)frame.Depth)}";
    if (kind == "enter")
    {
        starts[frame] = Number("time_ns");
        var arguments = call.TryGetProperty("arguments", out JsonElement values)
            ? values.EnumerateObject().Select(value => $"{value.Name}: {value.Value.GetRawText()}")
            : [];
        text += $"{call.GetProperty("method")}({string.Join(", ", arguments)})";
    }
    else
    {
        text += kind == "unwind" ? "threw" : "returned";
        if (call.TryGetProperty("result", out JsonElement result))
            text += $" {result.GetRawText()}";
        if (starts.Remove(frame, out long start))
            text += $" after {(Number("time_ns") - start) / 1000} µs";
    }
    Console.WriteLine(text);
}

if (!complete)
    Console.Error.WriteLine("The trace breaks off, so its last calls may be missing.");
return complete ? 0 : 1;
