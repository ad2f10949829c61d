#include "readers/etl/kernel.h"

#include "util/payload-text.h"

enum { GROUP_PROCESS = 3, GROUP_THREAD = 5, GROUP_IMAGE = 0x14 };
enum { START = 1, STOP, RUNDOWN_START, RUNDOWN_STOP, LOAD = 10, DEFUNCT = 39, SET_NAME = 72 };

#define PROCESS_HEAD "UniqueProcessKey:ptr ProcessID:u32 ParentID:u32 SessionID:i32 ExitStatus:i32 "
#define PROCESS_TAIL "UserSID:sid ImageFileName:s8 CommandLine:s16"
#define THREAD                                                                                     \
  "ProcessID:u32 ThreadID:u32 StackBase:ptr StackLimit:ptr UserStackBase:ptr "                     \
  "UserStackLimit:ptr Affinity:ptr Win32StartAddr:ptr TebBase:ptr SubProcessTag:u32 "              \
  "BasePriority:u8 PagePriority:u8 IoPriority:u8 ThreadFlags:u8 ThreadName:s16"
#define IMAGE                                                                                      \
  "ImageBase:ptr ImageSize:ptr ProcessID:u32 ImageChecksum:x32 TimeDateStamp:u32 "                 \
  "Reserved0:u32 DefaultBase:ptr Reserved[4]:u32 FileName:s16"
#define DISK                                                                                       \
  "DiskNumber:u32 IrpFlags:x32 TransferSize:u32 Reserved:u32 ByteOffset:u64 "                      \
  "FileKey:ptr Irp:ptr ResponseTime:u64"
#define FILE_NAME "FileKey:ptr FileName:s16"
#define NETWORK "ProcessID:u32 Size:u32"

static const char *const group_names[] = {
    "EventTrace",
    "DiskIO",
    "Memory",
    "Process",
    "FileIO",
    "Thread",
    "TcpIp",
    "Job",
    "UdpIp",
    "Registry",
    NULL,
    "SystemConfig",
    [0x0f] = "PerfInfo",
    "Heap",
    "Object",
    "Power",
    [GROUP_IMAGE] = "Image",
    [0x18] = "StackWalk",
    [0x1a] = "ALPC",
    "SplitIO",
};

static const TnKnownEvent events[] = {
    {0x0000, "EventTrace",
     "BufferSize:u32 Version:x32 ProviderVersion:u32 NumberOfProcessors:u32 EndTime:filetime "
     "TimerResolution:u32 MaxFileSize:u32 LogFileMode:x32 BuffersWritten:u32 StartBuffers:u32 "
     "PointerSize:u32 EventsLost:u32 CPUSpeed:u32"},
    {0x0005, "EventTrace/Extension"},
    {0x0008, "EventTrace/RundownComplete"},
    {0x0020, "EventTrace/EndExtension"},
    {0x010a, "DiskIO/Read", DISK},
    {0x010b, "DiskIO/Write", DISK},
    {0x010c, "DiskIO/ReadInit", "Irp:ptr"},
    {0x010d, "DiskIO/WriteInit", "Irp:ptr"},
    {0x010e, "DiskIO/FlushBuffers", "DiskNumber:u32 IrpFlags:x32 ResponseTime:u64 Irp:ptr"},
    {0x010f, "DiskIO/FlushInit", "Irp:ptr"},
    {0x0220, "Memory/HardFault",
     "InitialTime:u64 ReadOffset:u64 VirtualAddress:ptr FileKey:ptr ThreadID:u32 ByteCount:u32"},
    {0x0262, "Memory/VirtualAlloc", "BaseAddress:ptr Length:ptr ProcessID:u32 Flags:x32"},
    {0x0263, "Memory/VirtualFree", "BaseAddress:ptr Length:ptr ProcessID:u32 Flags:x32"},
    {0x0301, "Process/Start"},
    {0x0302, "Process/Stop"},
    {0x0303, "Process/DCStart"},
    {0x0304, "Process/DCStop"},
    {0x030a, "Image/Load", IMAGE, 2},
    {0x030b, "Process/Terminate", "ProcessID:u32"},
    {0x0320, "Process/PerfCtr", "ProcessID:u32 PageFaultCount:u32 HandleCount:u32"},
    {0x0321, "Process/PerfCtrRundown", "ProcessID:u32 PageFaultCount:u32 HandleCount:u32"},
    {0x0327, "Process/Defunct"},
    {0x0400, "FileIO/Name", FILE_NAME},
    {0x0420, "FileIO/FileCreate", FILE_NAME},
    {0x0423, "FileIO/FileDelete", FILE_NAME},
    {0x0424, "FileIO/FileRundown", FILE_NAME},
    {0x0501, "Thread/Start", THREAD, 2},
    {0x0502, "Thread/Stop", THREAD, 2},
    {0x0503, "Thread/DCStart", THREAD, 2},
    {0x0504, "Thread/DCStop", THREAD, 2},
    {0x0524, "Thread/CSwitch",
     "NewThreadID:u32 OldThreadID:u32 NewThreadPriority:i8 OldThreadPriority:i8 PreviousCState:u8 "
     "Spare:u8 OldThreadWaitReason:u8 OldThreadWaitMode:u8 OldThreadState:u8"},
    {0x0532, "Dispatcher/ReadyThread", "AwakenedThreadID:u32"},
    {0x0548, "Thread/SetName", "ProcessID:u32 ThreadID:u32 ThreadName:s16"},
    {0x060a, "TcpIp/Send", NETWORK},
    {0x060b, "TcpIp/Recv", NETWORK},
    {0x061a, "TcpIp/SendIPV6", NETWORK},
    {0x061b, "TcpIp/RecvIPV6", NETWORK},
    {0x080a, "UdpIp/Send", NETWORK},
    {0x080b, "UdpIp/Recv", NETWORK},
    {0x081a, "UdpIp/SendIPV6", NETWORK},
    {0x081b, "UdpIp/RecvIPV6", NETWORK},
    {0x0b0a, "SystemConfig/CPU", "MHz:u32 NumberOfProcessors:u32 MemSize:u32 PageSize:u32"},
    {0x0b0b, "SystemConfig/PhyDisk"},
    {0x0b0c, "SystemConfig/LogDisk"},
    {0x0b0d, "SystemConfig/NIC"},
    {0x0b0f, "SystemConfig/Services"},
    {0x0b10, "SystemConfig/Power"},
    {0x0b11, "SystemConfig/Network"},
    {0x0b16, "SystemConfig/PnP"},
    {0x0b17, "SystemConfig/IDEChannel"},
    {TN_KERNEL_SAMPLE, "PerfInfo/Sample", "InstructionPointer:ptr ThreadID:u32 Count:u16"},
    {0x0f49, "PerfInfo/CollectionStart", "SampleSource:u32 NewInterval:u32 OldInterval:u32"},
    {0x0f4a, "PerfInfo/CollectionEnd", "SampleSource:u32 NewInterval:u32 OldInterval:u32"},
    {0x1402, "Image/Unload", IMAGE, 2},
    {0x1403, "Image/DCStart", IMAGE, 2},
    {0x1404, "Image/DCStop", IMAGE, 2},
    {0x140a, "Image/Load", IMAGE, 2},
    {0x1421, "Image/KernelBase", "ImageBase:ptr"},
};

static gboolean is_lifetime(guint id, guint group) {
  guint type = id & 0xff;
  return id >> 8 == group && ((type >= START && type <= RUNDOWN_STOP) || type == DEFUNCT);
}

static gboolean is_image(guint id) {
  return is_lifetime(id, GROUP_IMAGE) || id == (GROUP_IMAGE << 8 | LOAD) ||
         id == (GROUP_PROCESS << 8 | LOAD);
}

char *tn_kernel_describe(guint id, guint version, const char **out_layout) {
  *out_layout = NULL;
  if (is_lifetime(id, GROUP_PROCESS) && version >= 2)
    *out_layout = version == 2   ? PROCESS_HEAD PROCESS_TAIL
                  : version == 3 ? PROCESS_HEAD "DirectoryTableBase:ptr " PROCESS_TAIL
                                 : PROCESS_HEAD "DirectoryTableBase:ptr Flags:x32 " PROCESS_TAIL;
  for (const TnKnownEvent *each = events; each < events + G_N_ELEMENTS(events); each++) {
    if (each->id != id)
      continue;
    if (each->layout != NULL && version >= each->min_version)
      *out_layout = each->layout;
    return g_strdup(each->name);
  }
  const char *group = id >> 8 < G_N_ELEMENTS(group_names) ? group_names[id >> 8] : NULL;
  return group != NULL ? g_strdup_printf("%s/Type %u", group, id & 0xff)
                       : g_strdup_printf("Group %u/Type %u", id >> 8, id & 0xff);
}

void tn_kernel_init(TnKernel *self, TnTrace *trace) {
  *self = (TnKernel){trace, g_hash_table_new(NULL, NULL)};
}

void tn_kernel_clear(TnKernel *self) {
  g_clear_pointer(&self->pids, g_hash_table_unref);
}

static void skim_process(TnKernel *self, const TnEtlRecord *record) {
  TnPayload payload = record->payload;
  guint pointer_size = record->pointer_size;
  tn_payload_skip(&payload, pointer_size);
  guint32 pid = tn_payload_u32(&payload);
  tn_payload_skip(&payload,
                  12 + (record->version >= 3) * pointer_size + (record->version >= 4) * 4);
  tn_payload_skip_sid(&payload, pointer_size);
  TnPayload name = tn_payload_text(&payload, 1);
  g_autofree char *image = g_strndup((const char *)name.next, tn_payload_left(&name));
  g_autofree char *command = tn_payload_dup_utf16(&payload);
  tn_trace_name_process(self->trace, pid, image, command);
}

static void skim_image(TnKernel *self, const TnEtlRecord *record) {
  TnPayload payload = record->payload;
  guint64 base = tn_payload_uint(&payload, record->pointer_size);
  guint64 size = tn_payload_uint(&payload, record->pointer_size);
  guint32 pid = tn_payload_u32(&payload);
  tn_payload_skip(&payload, 28 + record->pointer_size);
  g_autofree char *path = tn_payload_dup_utf16(&payload);
  if (!payload.overrun)
    tn_code_map_add_image(tn_trace_get_code(self->trace, pid != 0 ? pid : TN_NO_PID), base, size,
                          path);
}

void tn_kernel_skim(TnKernel *self, const TnEtlRecord *record) {
  TnPayload payload = record->payload;
  if (record->version < 2)
    return;
  if (is_lifetime(record->id, GROUP_PROCESS)) {
    skim_process(self, record);
  } else if (is_image(record->id)) {
    skim_image(self, record);
  } else if (is_lifetime(record->id, GROUP_THREAD)) {
    /* For threads whose start a circular file has lost. */
    guint32 pid = tn_payload_u32(&payload);
    gpointer thread = GUINT_TO_POINTER(tn_payload_u32(&payload));
    if (!g_hash_table_contains(self->pids, thread))
      g_hash_table_insert(self->pids, thread, GUINT_TO_POINTER(pid + 1));
  }
}

static void attribute_thread(TnKernel *self, TnTraceEvent *event, TnPayload payload) {
  const TnEventKind *kind = &event->kind->stored;
  event->pid = tn_payload_u32(&payload);
  event->thread = tn_payload_u32(&payload);
  g_hash_table_insert(self->pids, GUINT_TO_POINTER(event->thread),
                      GUINT_TO_POINTER(event->pid + 1));
  if ((kind->event_id & 0xff) != SET_NAME)
    tn_payload_skip(&payload, 7 * kind->pointer_size + 8);
  g_autofree char *name = tn_payload_dup_utf16(&payload);
  if (*name != '\0')
    tn_trace_name_thread(self->trace, event->pid, event->thread, name);
}

void tn_kernel_attribute(TnKernel *self, TnTraceEvent *event) {
  guint id = event->kind->stored.event_id, pointer_size = event->kind->stored.pointer_size;
  TnPayload payload = tn_payload_over(event->payload, event->size);
  if (event->kind->stored.version < 2)
    return;
  if (id == TN_KERNEL_SAMPLE) {
    tn_payload_skip(&payload, pointer_size);
    event->thread = tn_payload_u32(&payload);
    gpointer known = g_hash_table_lookup(self->pids, GUINT_TO_POINTER(event->thread));
    event->pid = event->thread != 0 ? GPOINTER_TO_UINT(known) - 1 : 0;
  } else if (is_lifetime(id, GROUP_THREAD) || id == (GROUP_THREAD << 8 | SET_NAME)) {
    attribute_thread(self, event, payload);
  } else if (is_image(id) || is_lifetime(id, GROUP_PROCESS)) {
    tn_payload_skip(&payload, is_image(id) ? 2 * pointer_size : pointer_size);
    guint32 pid = tn_payload_u32(&payload);
    event->thread = pid == event->pid ? event->thread : 0;
    event->pid = pid;
  }
}
