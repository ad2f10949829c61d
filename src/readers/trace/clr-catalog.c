#include "readers/trace/clr-catalog.h"

#include <string.h>

#define CLR "ClrInstanceID:u16"
#define BULK "Index:u32 Count:u32 " CLR " Values[Count]:{ "
#define CODE                                                                                       \
  "MethodID:x64 ModuleID:x64 MethodStartAddress:x64 MethodSize:u32 MethodToken:x32 "               \
  "MethodFlags:x32 "
#define NAMES "MethodNamespace:s16 MethodName:s16 MethodSignature:s16 "
#define METHOD CODE CLR " ReJITID:u64"
#define NAMED_METHOD CODE NAMES CLR " ReJITID:u64"
#define PATHS "ModuleFlags:x32 Reserved1:u32 ModuleILPath:s16 ModuleNativePath:s16 " CLR
#define DOMAIN_MODULE "ModuleID:x64 AssemblyID:x64 AppDomainID:x64 " PATHS
#define MODULE                                                                                     \
  "ModuleID:x64 AssemblyID:x64 " PATHS " ManagedPdbSignature:guid ManagedPdbAge:u32 "              \
  "ManagedPdbBuildPath:s16 NativePdbSignature:guid NativePdbAge:u32 NativePdbBuildPath:s16"
#define ASSEMBLY_0 "AssemblyID:x64 AppDomainID:x64 AssemblyFlags:x32 FullyQualifiedAssemblyName:s16"
#define ASSEMBLY                                                                                   \
  "AssemblyID:x64 AppDomainID:x64 BindingID:x64 AssemblyFlags:x32 "                                \
  "FullyQualifiedAssemblyName:s16 " CLR
#define DOMAIN "AppDomainID:x64 AppDomainFlags:x32 AppDomainName:s16 AppDomainIndex:u32 " CLR
#define THREAD                                                                                     \
  "ManagedThreadID:x64 AppDomainID:x64 Flags:x32 ManagedThreadIndex:u32 OSThreadID:u32 " CLR
#define IL_MAP                                                                                     \
  "MethodID:x64 ReJITID:u64 MethodExtent:u8 CountOfMapEntries:u16 "                                \
  "ILOffsets[CountOfMapEntries]:i32 NativeOffsets[CountOfMapEntries]:u32 " CLR
#define RUNTIME                                                                                    \
  CLR " Sku:u16 BclMajorVersion:u16 BclMinorVersion:u16 BclBuildNumber:u16 "                       \
      "BclQfeNumber:u16 VMMajorVersion:u16 VMMinorVersion:u16 VMBuildNumber:u16 VMQfeNumber:u16 "  \
      "StartupFlags:x32 StartupMode:u8 CommandLine:s16 ComObjectGuid:guid RuntimeDllPath:s16"
#define STACK CLR " Reserved1:u8 Reserved2:u8 FrameCount:u32 Stack[FrameCount]:ptr"
#define MARK "HeapNum:u32 " CLR
#define SAMPLED                                                                                    \
  "Address:ptr TypeID:ptr ObjectCountForTypeSample:u32 TotalSizeForTypeSample:u64 " CLR
#define WORKERS "ActiveWorkerThreadCount:u32 RetiredWorkerThreadCount:u32 " CLR
#define IO_THREADS "IOThreadCount:u32 RetiredIOThreads:u32 " CLR
#define HANDLER "EntryEIP:x64 MethodID:x64 MethodName:s16 " CLR
#define COMPILED                                                                                   \
  "MethodBeingCompiledNamespace:s16 MethodBeingCompiledName:s16 "                                  \
  "MethodBeingCompiledNameSignature:s16 "
#define INLINING                                                                                   \
  COMPILED "InlinerNamespace:s16 InlinerName:s16 InlinerNameSignature:s16 "                        \
           "InlineeNamespace:s16 InlineeName:s16 InlineeNameSignature:s16 "
#define TAIL_CALL                                                                                  \
  COMPILED "CallerNamespace:s16 CallerName:s16 CallerNameSignature:s16 "                           \
           "CalleeNamespace:s16 CalleeName:s16 CalleeNameSignature:s16 TailPrefix:b32 "
#define BINDING                                                                                    \
  CLR " AssemblyName:s16 AssemblyPath:s16 RequestingAssembly:s16 "                                 \
      "AssemblyLoadContext:s16 RequestingAssemblyLoadContext:s16"
#define GLOBAL_HISTORY                                                                             \
  "FinalYoungestDesired:u64 NumHeaps:i32 CondemnedGeneration:u32 "                                 \
  "Gen0ReductionCount:u32 Reason:u32 GlobalMechanisms:x32 " CLR
#define PLUG "PlugStart:ptr PlugEnd:ptr GapBeforeSize:ptr " CLR

/* Where an event's versions differ by more than fields at the end, the later comes first. */
static const TnKnownEvent runtime_events[] = {
    {1, "GC/Start", "Count:u32 Depth:u32 Reason:u32 Type:u32 " CLR " ClientSequenceNumber:u64", 1},
    {1, "GC/Start", "Count:u32 Reason:u32"},
    {2, "GC/Stop", "Count:u32 Depth:u32 " CLR, 1},
    {2, "GC/Stop", "Count:u32 Depth:u16"},
    {3, "GC/RestartEEStop", CLR},
    {4, "GC/HeapStats",
     "GenerationSize0:u64 TotalPromotedSize0:u64 GenerationSize1:u64 TotalPromotedSize1:u64 "
     "GenerationSize2:u64 TotalPromotedSize2:u64 GenerationSize3:u64 TotalPromotedSize3:u64 "
     "FinalizationPromotedSize:u64 FinalizationPromotedCount:u64 PinnedObjectCount:u32 "
     "SinkBlockCount:u32 GCHandleCount:u32 " CLR " GenerationSize4:u64 TotalPromotedSize4:u64"},
    {5, "GC/CreateSegment", "Address:x64 Size:u64 Type:u32 " CLR},
    {6, "GC/FreeSegment", "Address:x64 " CLR},
    {7, "GC/RestartEEStart", CLR},
    {8, "GC/SuspendEEStop", CLR},
    {9, "GC/SuspendEEStart", "Reason:u32 Count:u32 " CLR, 1},
    {9, "GC/SuspendEEStart", "Reason:u16"},
    {10, "GC/AllocationTick",
     "AllocationAmount:u32 AllocationKind:u32 " CLR " AllocationAmount64:u64 TypeID:ptr "
     "TypeName:s16 HeapIndex:u32 Address:ptr ObjectSize:u64"},
    {11, "GC/CreateConcurrentThread", CLR},
    {12, "GC/TerminateConcurrentThread", CLR},
    {13, "GC/FinalizersStop", "Count:u32 " CLR},
    {14, "GC/FinalizersStart", CLR},
    {15, "Type/BulkType",
     "Count:u32 " CLR " Values[Count]:{ TypeID:x64 ModuleID:x64 TypeNameID:x32 Flags:x32 "
     "CorElementType:u8 Name:s16 TypeParameterCount:u32 TypeParameters[TypeParameterCount]:x64 }"},
    {16, "GC/BulkRootEdge",
     BULK "RootedNodeAddress:ptr GCRootKind:u8 GCRootFlag:x32 GCRootID:ptr }"},
    {17, "GC/BulkRootConditionalWeakTableElementEdge",
     BULK "GCKeyNodeID:ptr GCValueNodeID:ptr GCRootID:ptr }"},
    {18, "GC/BulkNode", "Index:u32 Count:u32 " CLR},
    {19, "GC/BulkEdge", "Index:u32 Count:u32 " CLR},
    {20, "GC/SampledObjectAllocation", SAMPLED},
    {21, "GC/BulkSurvivingObjectRanges", "Index:u32 Count:u32 " CLR},
    {22, "GC/BulkMovedObjectRanges", "Index:u32 Count:u32 " CLR},
    {23, "GC/GenerationRange",
     "Generation:u8 RangeStart:ptr RangeUsedLength:u64 RangeReservedLength:u64 " CLR},
    {25, "GC/MarkStackRoots", MARK},
    {26, "GC/MarkFinalizeQueueRoots", MARK},
    {27, "GC/MarkHandles", MARK},
    {28, "GC/MarkCards", MARK},
    {29, "GC/FinalizeObject", "TypeID:ptr ObjectID:ptr " CLR},
    {30, "GC/SetGCHandle",
     "HandleID:ptr ObjectID:ptr Kind:u32 Generation:u32 AppDomainID:x64 " CLR},
    {31, "GC/DestroyGCHandle", "HandleID:ptr " CLR},
    {32, "GC/SampledObjectAllocation", SAMPLED},
    {33, "GC/PinObjectAtGCTime", "HandleID:ptr ObjectID:ptr ObjectSize:u64 TypeName:s16 " CLR},
    {34, "GC/PinPlugAtGCTime", PLUG},
    {35, "GC/Triggered", "Reason:u32 " CLR},
    {36, "GC/BulkRootCCW", "Count:u32 " CLR},
    {37, "GC/BulkRCW", "Count:u32 " CLR},
    {38, "GC/BulkRootStaticVar",
     "Count:u32 AppDomainID:x64 " CLR
     " Values[Count]:{ GCRootID:x64 ObjectID:x64 TypeID:x64 Flags:x32 FieldName:s16 }"},
    {39, "GC/DynamicEvent", "Name:s16 DataSize:u32 Data[DataSize]:u8 " CLR},
    {44, "IOThreadCreation/Start", IO_THREADS},
    {45, "IOThreadCreation/Stop", IO_THREADS},
    {46, "IOThreadRetirement/Start", IO_THREADS},
    {47, "IOThreadRetirement/Stop", IO_THREADS},
    {50, "ThreadPoolWorkerThread/Start", WORKERS},
    {51, "ThreadPoolWorkerThread/Stop", WORKERS},
    {52, "ThreadPoolWorkerThreadRetirement/Start", WORKERS},
    {53, "ThreadPoolWorkerThreadRetirement/Stop", WORKERS},
    {54, "ThreadPoolWorkerThreadAdjustment/Sample", "Throughput:f64 " CLR},
    {55, "ThreadPoolWorkerThreadAdjustment/Adjustment",
     "AverageThroughput:f64 NewWorkerThreadCount:u32 Reason:u32 " CLR},
    {56, "ThreadPoolWorkerThreadAdjustment/Stats",
     "Duration:f64 Throughput:f64 ThreadWave:f64 ThroughputWave:f64 ThroughputErrorEstimate:f64 "
     "AverageThroughputErrorEstimate:f64 ThroughputRatio:f64 Confidence:f64 NewControlSetting:f64 "
     "NewThreadWaveMagnitude:u16 " CLR},
    {57, "ThreadPoolWorkerThread/Wait", WORKERS},
    {58, "YieldProcessorMeasurement/Info", CLR " NsPerYield:f64 EstablishedNsPerYield:f64"},
    {59, "ThreadPoolMinMaxThreads/Info",
     "MinWorkerThreads:u16 MaxWorkerThreads:u16 MinIOCompletionThreads:u16 "
     "MaxIOCompletionThreads:u16 " CLR},
    {60, "ThreadPoolWorkingThreadCount/Start", "Count:u32 " CLR},
    {61, "ThreadPool/Enqueue", "WorkID:ptr " CLR},
    {62, "ThreadPool/Dequeue", "WorkID:ptr " CLR},
    {63, "ThreadPool/IOEnqueue", "NativeOverlapped:ptr Overlapped:ptr MultiDequeues:b32 " CLR},
    {64, "ThreadPool/IODequeue", "NativeOverlapped:ptr Overlapped:ptr " CLR},
    {65, "ThreadPool/IOPack", "NativeOverlapped:ptr Overlapped:ptr " CLR},
    {70, "Thread/Creating", "ID:ptr " CLR},
    {71, "Thread/Running", "ID:ptr " CLR},
    {72, "Method/MethodDetails",
     "MethodID:x64 TypeID:x64 MethodToken:x32 TypeParameterCount:u32 LoaderModuleID:x64 "
     "TypeParameters[TypeParameterCount]:x64"},
    {73, "TypeLoad/Start", "TypeLoadStartID:u32 " CLR},
    {74, "TypeLoad/Stop", "TypeLoadStartID:u32 " CLR " LoadLevel:u16 TypeID:x64 TypeName:s16"},
    {80, "Exception/Start",
     "ExceptionType:s16 ExceptionMessage:s16 ExceptionEIP:ptr ExceptionHRESULT:x32 "
     "ExceptionFlags:u16 " CLR},
    {81, "Contention/Start",
     "ContentionFlags:u8 " CLR " LockID:ptr AssociatedObjectID:ptr LockOwnerThreadID:u64"},
    {82, "ClrStack/Walk", STACK},
    {83, "AppDomainResourceManagement/MemAllocated", "AppDomainID:x64 Allocated:u64 " CLR},
    {84, "AppDomainResourceManagement/MemSurvived",
     "AppDomainID:x64 Survived:u64 ProcessSurvived:u64 " CLR},
    {85, "AppDomainResourceManagement/ThreadCreated", THREAD},
    {86, "AppDomainResourceManagement/ThreadTerminated",
     "ManagedThreadID:x64 AppDomainID:x64 " CLR},
    {87, "AppDomainResourceManagement/DomainEnter", "ManagedThreadID:x64 AppDomainID:x64 " CLR},
    {88, "ILStub/StubGenerated",
     CLR " ModuleID:x64 StubMethodID:x64 StubFlags:x32 ManagedInteropMethodToken:x32 "
         "ManagedInteropMethodNamespace:s16 ManagedInteropMethodName:s16 "
         "ManagedInteropMethodSignature:s16 NativeMethodSignature:s16 StubMethodSignature:s16 "
         "StubMethodILCode:s16"},
    {89, "ILStub/StubCacheHit",
     CLR " ModuleID:x64 StubMethodID:x64 ManagedInteropMethodToken:x32 "
         "ManagedInteropMethodNamespace:s16 ManagedInteropMethodName:s16 "
         "ManagedInteropMethodSignature:s16"},
    {90, "Contention/LockCreated", "LockID:ptr AssociatedObjectID:ptr " CLR},
    {91, "Contention/Stop", "ContentionFlags:u8 " CLR " DurationNs:f64"},
    {135, "Method/DCStartCompleteV2"},
    {136, "Method/DCStopCompleteV2"},
    {137, "Method/DCStartV2", METHOD},
    {138, "Method/DCStopV2", METHOD},
    {139, "Method/DCStartVerboseV2", NAMED_METHOD},
    {140, "Method/DCStopVerboseV2", NAMED_METHOD},
    {141, "Method/Load", METHOD},
    {142, "Method/Unload", METHOD},
    {143, "Method/LoadVerbose", NAMED_METHOD},
    {144, "Method/UnloadVerbose", NAMED_METHOD},
    {145, "Method/JittingStarted",
     "MethodID:x64 ModuleID:x64 MethodToken:x32 MethodILSize:u32 " NAMES CLR},
    {146, "Method/MemoryAllocatedForJitCode",
     "MethodID:x64 ModuleID:x64 JitHotCodeRequestSize:u64 JitRODataRequestSize:u64 "
     "AllocatedSizeForJitCode:u64 JitAllocFlag:x32 " CLR},
    {149, "Loader/ModuleDCStartV2", MODULE},
    {150, "Loader/ModuleDCStopV2", MODULE},
    {151, "Loader/DomainModuleLoad", DOMAIN_MODULE},
    {152, "Loader/ModuleLoad", MODULE},
    {153, "Loader/ModuleUnload", MODULE},
    {154, "Loader/AssemblyLoad", ASSEMBLY, 1},
    {154, "Loader/AssemblyLoad", ASSEMBLY_0},
    {155, "Loader/AssemblyUnload", ASSEMBLY, 1},
    {155, "Loader/AssemblyUnload", ASSEMBLY_0},
    {156, "Loader/AppDomainLoad", DOMAIN},
    {157, "Loader/AppDomainUnload", DOMAIN},
    {159, "Method/R2RGetEntryPoint", "MethodID:x64 " NAMES "EntryPoint:x64 " CLR},
    {160, "Method/R2RGetEntryPointStart", "MethodID:x64 " CLR},
    {185, "Method/InliningSucceeded", INLINING CLR},
    {186, "Method/InliningFailedAnsi", INLINING "FailAlways:b32 FailReason:s8 " CLR},
    {187, "Runtime/Start", RUNTIME},
    {188, "Method/TailCallSucceeded", TAIL_CALL "TailCallType:u32 " CLR},
    {189, "Method/TailCallFailedAnsi", TAIL_CALL "FailReason:s8 " CLR},
    {190, "Method/ILToNativeMap", IL_MAP},
    {191, "Method/TailCallFailed", TAIL_CALL "FailReason:s16 " CLR},
    {192, "Method/InliningFailed", INLINING "FailAlways:b32 FailReason:s16 " CLR},
    {200, "GC/IncreaseMemoryPressure", "BytesAllocated:u64 " CLR},
    {201, "GC/DecreaseMemoryPressure", "BytesFreed:u64 " CLR},
    {202, "GC/MarkWithType", MARK " Type:u32 Promoted:u64"},
    {203, "GC/Join", "Heap:u32 JoinTime:u32 JoinType:u32 " CLR " JoinID:u32"},
    {204, "GC/PerHeapHistory",
     CLR
     " FreeListAllocated:ptr FreeListRejected:ptr EndOfSegAllocated:ptr CondemnedAllocated:ptr "
     "PinnedAllocated:ptr PinnedAllocatedAdvance:ptr RunningFreeListEfficiency:u32 "
     "CondemnReasons0:x32 CondemnReasons1:x32 CompactMechanisms:x32 ExpandMechanisms:x32 "
     "HeapIndex:u32 ExtraGen0Commit:ptr Count:u32 Values[Count]:{ SizeBefore:ptr "
     "FreeListBefore:ptr FreeObjBefore:ptr SizeAfter:ptr FreeListAfter:ptr FreeObjAfter:ptr In:ptr "
     "PinnedSurv:ptr NonePinnedSurv:ptr NewAllocation:ptr }"},
    {205, "GC/GlobalHeapHistory",
     GLOBAL_HISTORY " PauseMode:u32 MemoryPressure:u32 CondemnReasons0:x32 CondemnReasons1:x32 "
                    "Count:u32 Times[Count]:u32"},
    {206, "GC/GenAwareBegin", "Count:u32 " CLR},
    {207, "GC/GenAwareEnd", "Count:u32 " CLR},
    {208, "GC/LOHCompact", CLR " Count:u16"},
    {209, "GC/FitBucketInfo", CLR " BucketKind:u16 TotalSize:u64 Count:u16"},
    {250, "ExceptionCatch/Start", HANDLER},
    {251, "ExceptionCatch/Stop"},
    {252, "ExceptionFinally/Start", HANDLER},
    {253, "ExceptionFinally/Stop"},
    {254, "ExceptionFilter/Start", HANDLER},
    {255, "ExceptionFilter/Stop"},
    {256, "Exception/Stop"},
    {280, "TieredCompilation/Settings", CLR " Flags:x32"},
    {281, "TieredCompilation/Pause", CLR},
    {282, "TieredCompilation/Resume", CLR " NewMethodCount:u32"},
    {283, "TieredCompilation/BackgroundJitStart", CLR " PendingMethodCount:u32"},
    {284, "TieredCompilation/BackgroundJitStop",
     CLR " PendingMethodCount:u32 JittedMethodCount:u32"},
    {290, "AssemblyLoader/Start", BINDING},
    {291, "AssemblyLoader/Stop",
     BINDING " Success:b32 ResultAssemblyName:s16 ResultAssemblyPath:s16 Cached:b32"},
    {292, "AssemblyLoader/ResolutionAttempted",
     CLR " AssemblyName:s16 Stage:u16 AssemblyLoadContext:s16 Result:u16 ResultAssemblyName:s16 "
         "ResultAssemblyPath:s16 ErrorMessage:s16"},
    {296, "AssemblyLoader/KnownPathProbed", CLR " FilePath:s16 Source:u16 Result:x32"},
    {301, "WaitHandleWait/Start", "WaitSource:u8 AssociatedObjectID:ptr " CLR},
    {302, "WaitHandleWait/Stop", CLR},
    {303, "AllocationSampling/AllocationSampled",
     "AllocationKind:u32 " CLR " TypeID:ptr TypeName:s16 Address:ptr ObjectSize:u64 "
     "SampledByteOffset:u64"},
    {0},
};

static const TnKnownEvent rundown_events[] = {
    {0, "ClrStack/Walk", STACK},
    {10, "GC/SettingsRundown",
     "HardLimit:u64 LOHThreshold:u64 PhysicalMemoryConfig:u64 Gen0MinBudgetConfig:u64 "
     "Gen0MaxBudgetConfig:u64 HighMemPercentConfig:u32 BitSettings:x32 " CLR},
    {141, "Method/DCStart", METHOD},
    {142, "Method/DCStop", METHOD},
    {143, "Method/DCStartVerbose", NAMED_METHOD},
    {144, "Method/DCStopVerbose", NAMED_METHOD},
    {145, "Method/DCStartComplete", CLR},
    {146, "Method/DCStopComplete", CLR},
    {147, "Method/DCStartInit", CLR},
    {148, "Method/DCStopInit", CLR},
    {149, "Method/ILToNativeMapDCStart", IL_MAP},
    {150, "Method/ILToNativeMapDCStop", IL_MAP},
    {151, "Loader/DomainModuleDCStart", DOMAIN_MODULE},
    {152, "Loader/DomainModuleDCStop", DOMAIN_MODULE},
    {153, "Loader/ModuleDCStart", MODULE},
    {154, "Loader/ModuleDCStop", MODULE},
    {155, "Loader/AssemblyDCStart", ASSEMBLY, 1},
    {155, "Loader/AssemblyDCStart", ASSEMBLY_0},
    {156, "Loader/AssemblyDCStop", ASSEMBLY, 1},
    {156, "Loader/AssemblyDCStop", ASSEMBLY_0},
    {157, "Loader/AppDomainDCStart", DOMAIN},
    {158, "Loader/AppDomainDCStop", DOMAIN},
    {159, "Loader/ThreadDCStop", THREAD},
    {187, "Runtime/Start", RUNTIME},
    {280, "TieredCompilationRundown/SettingsDCStart", CLR " Flags:x32"},
    {0},
};

static const TnKnownEvent private_events[] = {
    {2, "GC/Settings", "SegmentSize:u64 LargeObjectSegmentSize:u64 ServerGC:b32 " CLR},
    {4, "GC/PerHeapHistory"},
    {5, "GC/GlobalHeapHistory", GLOBAL_HISTORY},
    {6, "GC/Join", "Heap:u32 JoinTime:u32 JoinType:u32 " CLR},
    {7, "GC/MarkStackRoots", MARK},
    {8, "GC/MarkFinalizeQueueRoots", MARK},
    {9, "GC/MarkHandles", MARK},
    {10, "GC/MarkCards", MARK},
    {11, "GC/BGCStart", CLR},
    {12, "GC/BGC1stNonCondStop", CLR},
    {13, "GC/BGC1stConStop", CLR},
    {14, "GC/BGC2ndNonConStart", CLR},
    {15, "GC/BGC2ndNonConStop", CLR},
    {16, "GC/BGC2ndConStart", CLR},
    {17, "GC/BGC2ndConStop", CLR},
    {20, "GC/BGCDrainMark", "Objects:u64 " CLR},
    {21, "GC/BGCRevisit", "Pages:u64 Objects:u64 IsLarge:b32 " CLR},
    {23, "GC/BGCAllocWaitStart", "Reason:u32 " CLR},
    {24, "GC/BGCAllocWaitStop", "Reason:u32 " CLR},
    {199, "GC/PinPlugAtGCTime", PLUG},
    {0},
};

static const TnKnownEvent sampler_events[] = {{0, "Thread/Sample", "Type:u32"}, {0}};

static const TnKnownEvent event_pipe_events[] = {
    {1, "ProcessInfo", "CommandLine:s16 OSInformation:s16 ArchInformation:s16"}, {0}};

static const struct {
  const char *name, *guid;
  const TnKnownEvent *events;
} providers[] = {
    [TN_PROVIDER_RUNTIME] = {"Microsoft-Windows-DotNETRuntime",
                             "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", runtime_events},
    [TN_PROVIDER_RUNDOWN] = {"Microsoft-Windows-DotNETRuntimeRundown",
                             "a669021c-c450-4609-a035-5af59af4df18", rundown_events},
    [TN_PROVIDER_PRIVATE] = {"Microsoft-Windows-DotNETRuntimePrivate",
                             "763fd754-7086-4dfe-95eb-c01a46faf4ca", private_events},
    [TN_PROVIDER_SAMPLER] = {"Microsoft-DotNETCore-SampleProfiler", NULL, sampler_events},
    [TN_PROVIDER_EVENT_PIPE] = {"Microsoft-DotNETCore-EventPipe", NULL, event_pipe_events},
};

TnProvider tn_provider_find(const char *text) {
  for (TnProvider each = TN_PROVIDER_RUNTIME; each < G_N_ELEMENTS(providers); each++)
    if (g_ascii_strcasecmp(text, providers[each].name) == 0 ||
        (providers[each].guid != NULL &&
         g_ascii_strncasecmp(text + (*text == '{'), providers[each].guid, 36) == 0))
      return each;
  return TN_PROVIDER_OTHER;
}

const char *tn_provider_get_name(TnProvider provider) {
  return providers[provider].name;
}

const TnKnownEvent *tn_provider_find_event(TnProvider provider, guint id, guint version) {
  for (const TnKnownEvent *each = providers[provider].events; each != NULL && each->name != NULL;
       each++)
    if (each->id == id && each->min_version <= version)
      return each;
  return NULL;
}
