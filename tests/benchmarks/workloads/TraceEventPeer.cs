// What TraceEvent makes of a nettrace: "gc" gives its GC statistics, and "stacks" also the stacks
// of its allocation ticks. Prints JSON.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Analysis;
using Microsoft.Diagnostics.Tracing.Etlx;
using TraceLog = Microsoft.Diagnostics.Tracing.Etlx.TraceLog;

bool withStacks = args[0] == "stacks";
string etlx = withStacks ? TraceLog.CreateFromEventPipeDataFile(args[1], args[2]) : null;
using var log = withStacks ? new TraceLog(etlx) : null;
using TraceEventDispatcher source =
    withStacks ? log.Events.GetSource() : new EventPipeEventSource(args[1]);
source.NeedLoadedDotNetRuntimes();
var bytesByStack = new Dictionary<CallStackIndex, long>();
if (withStacks)
    source.Clr.GCAllocationTick += tick => bytesByStack[tick.CallStackIndex()] =
        bytesByStack.GetValueOrDefault(tick.CallStackIndex()) + tick.AllocationAmount64;
source.Process();

var gcs = source.Processes().Select(process => process.LoadedDotNetRuntime())
    .Where(runtime => runtime != null).SelectMany(runtime => runtime.GC.GCs);
Console.WriteLine(JsonSerializer.Serialize(new
{
    gcs = gcs.Where(gc => gc.IsComplete).Select(gc => new[]
    {
        gc.Number, gc.Generation, gc.PauseDurationMSec, (int)gc.Type,
        gc.HeapSizeAfterMB * 1e6, gc.PromotedMB * 1e6,
    }),
    sampled_bytes = bytesByStack.Values.Sum(),
}));
