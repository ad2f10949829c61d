/* Describes processes from /proc. */
#include "collector/environment.h"
#include "collector/reach-linux.h"
#include "collector/target.h"
#include "journal/control.h"
#include "system/scratch-linux.h"
#include "system/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The runtime starts several threads before it runs anything. */
enum { FEWEST_RUNTIME_THREADS = 3, THREADS_TO_LOOK_AT = 64 };
enum { STAT_START_FIELD = 22, ENDING_WAIT_MS = 500, ENDING_POLL_MS = 10 };

static FILE *open_proc_file(uint32_t pid, const char *name) {
  char path[320];
  snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
  return fopen(path, "re");
}

/* The first `size` - 1 bytes, followed by a zero. Returns their count. */
static size_t read_proc_file(uint32_t pid, const char *name, char *out, size_t size) {
  FILE *file = open_proc_file(pid, name);
  size_t length = file != NULL ? fread(out, 1, size - 1, file) : 0;
  out[length] = '\0';
  if (file != NULL)
    fclose(file);
  return length;
}

/* Returns the letter of the state, or 0 for a process that is gone or only waits to be reaped. */
static char read_state(uint32_t pid, uint64_t *start_ticks) {
  char stat[1024];
  read_proc_file(pid, "stat", stat, sizeof stat);
  const char *field = strrchr(stat, ')'); /* Field 2, the name, can hold anything. */
  if (field == NULL || strlen(field) < 3 || field[2] == 'Z' || field[2] == 'X')
    return 0;
  char state = field[2];
  for (int number = 2; number < STAT_START_FIELD && field != NULL; number++)
    field = strchr(field + 1, ' ');
  *start_ticks = field != NULL ? strtoull(field, NULL, 10) : 0;
  return state;
}

/* Returns the number of threads. */
static unsigned long read_status(TnTarget *target) {
  FILE *file = open_proc_file(target->pid, "status");
  unsigned long threads = 0;
  char line[256];
  while (file != NULL && fgets(line, sizeof line, file) != NULL) {
    char *value = strchr(line, '\t');
    if (value == NULL)
      continue;
    const char *last = strrchr(value, '\t');
    *value++ = '\0';
    if (strcmp(line, "Name:") == 0)
      snprintf(target->name, sizeof target->name, "%.*s", (int)strcspn(value, "\n"), value);
    else if (strcmp(line, "Uid:") == 0)
      target->user_id = (uint32_t)strtoul(last + 1, NULL, 10);
    else if (strcmp(line, "Gid:") == 0)
      target->group_id = (uint32_t)strtoul(last + 1, NULL, 10);
    else if (strcmp(line, "NSpid:") == 0)
      target->inner_pid = (uint32_t)strtoul(last + 1, NULL, 10);
    else if (strcmp(line, "VmRSS:") == 0)
      target->resident_bytes = strtoull(value, NULL, 10) * 1024;
    else if (strcmp(line, "Threads:") == 0)
      threads = strtoul(value, NULL, 10);
  }
  if (file != NULL)
    fclose(file);
  return threads;
}

static void read_command(TnTarget *target) {
  char arguments[4096];
  size_t size = read_proc_file(target->pid, "cmdline", arguments, sizeof arguments);
  tn_target_set_command(target, arguments, size);
}

static void read_user(TnTarget *target) {
  struct passwd entry;
  struct passwd *found = NULL;
  char buffer[4096];
  getpwuid_r(target->user_id, &entry, buffer, sizeof buffer, &found);
  if (found != NULL)
    tn_text_copy(target->user, sizeof target->user, found->pw_name);
  else
    snprintf(target->user, sizeof target->user, "%u", target->user_id);
}

/* Thread names are open to all users, and give away single-file programs too. */
static bool has_thread(uint32_t pid, const char *prefix) {
  char path[300];
  snprintf(path, sizeof path, "/proc/%u/task", pid);
  DIR *tasks = opendir(path);
  bool found = false;
  const struct dirent *task;
  for (int seen = 0;
       tasks != NULL && !found && seen < THREADS_TO_LOOK_AT && (task = readdir(tasks)) != NULL;
       seen++) {
    char name[20];
    snprintf(path, sizeof path, "task/%s/comm", task->d_name);
    found = read_proc_file(pid, path, name, sizeof name) > 0 &&
            strncmp(name, prefix, strlen(prefix)) == 0;
  }
  if (tasks != NULL)
    closedir(tasks);
  return found;
}

/* A shared runtime lies in a folder that is named after its version. */
static bool find_runtime_library(TnTarget *target) {
  static const char FRAMEWORK[] = "/Microsoft.NETCore.App/";
  FILE *maps = open_proc_file(target->pid, "maps");
  char line[TN_PATH_SIZE];
  bool found = false;
  while (maps != NULL && !found && fgets(line, sizeof line, maps) != NULL)
    found = strstr(line, "/libcoreclr.so") != NULL;
  if (maps != NULL)
    fclose(maps);
  const char *version = found ? strstr(line, FRAMEWORK) : NULL;
  if (version != NULL) {
    version += strlen(FRAMEWORK);
    snprintf(target->runtime, sizeof target->runtime, "%.*s", (int)strcspn(version, "/"), version);
    tn_text_flatten(target->runtime);
  }
  return found;
}

static bool has_own_mounts(uint32_t pid) {
  char path[64];
  struct stat ours;
  struct stat theirs;
  snprintf(path, sizeof path, "/proc/%u/ns/mnt", pid);
  if (stat("/proc/self/ns/mnt", &ours) == 0 && stat(path, &theirs) == 0 &&
      ours.st_ino != theirs.st_ino)
    return true;
  snprintf(path, sizeof path, "/proc/%u/root", pid);
  return stat("/", &ours) == 0 && stat(path, &theirs) == 0 &&
         (ours.st_ino != theirs.st_ino || ours.st_dev != theirs.st_dev);
}

/* Returns whether the environment turns the diagnostics socket off. */
static bool read_environment(TnTarget *target) {
  enum { MOST_KEPT = 16 };
  char *kept[MOST_KEPT + 1] = {0};
  size_t count = 0;
  size_t capacity = 0;
  char *variable = NULL;
  FILE *file = open_proc_file(target->pid, "environ");
  while (file != NULL && count < MOST_KEPT && getdelim(&variable, &capacity, '\0', file) > 0) {
    if (strncmp(variable, "TMPDIR=", 7) == 0 || strstr(variable, "_EnableDiagnostics") != NULL) {
      kept[count++] = variable;
      variable = NULL;
    }
  }
  free(variable);
  if (file != NULL)
    fclose(file);
  const char *folder = tn_environment_get(kept, "TMPDIR");
  tn_text_copy(target->temp_folder, sizeof target->temp_folder,
               folder != NULL && *folder != '\0' ? folder : "/tmp");
  target->bars_profilers = tn_environment_find_diagnostics_off(kept, "Profiler") != NULL;
  bool off = tn_environment_find_diagnostics_off(kept, "IPC") != NULL;
  while (count > 0)
    free(kept[--count]);
  return off;
}

/* Socket names end in PID-START-socket, but a process that has another /proc or another clock than
 * ours has another idea of its start. If `name` is missing, take the newest with the same pid. */
static void find_socket(const TnTarget *target, DIR *folder, char *name, size_t size) {
  struct stat status;
  if (fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0)
    return;
  char prefix[64];
  const char *start = strrchr(name, '-') - 1;
  while (*start != '-')
    start--;
  int length = snprintf(prefix, sizeof prefix, "%.*s", (int)(start + 1 - name), name);
  *name = '\0';
  time_t newest = 0;
  rewinddir(folder);
  const struct dirent *entry;
  while (target->in_container && (entry = readdir(folder)) != NULL) {
    if (strncmp(entry->d_name, prefix, (size_t)length) == 0 &&
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISSOCK(status.st_mode) && status.st_mtime >= newest) {
      newest = status.st_mtime;
      tn_text_copy(name, size, entry->d_name);
    }
  }
}

static void find_sockets(TnTarget *target) {
  int descriptor = tn_reach_folder(target, target->temp_folder);
  DIR *folder = descriptor >= 0 ? fdopendir(descriptor) : NULL;
  if (folder == NULL)
    return;
  snprintf(target->diagnostics_pipe, sizeof target->diagnostics_pipe,
           "dotnet-diagnostic-%u-%" PRIu64 "-socket", target->inner_pid, target->start_ticks);
  find_socket(target, folder, target->diagnostics_pipe, sizeof target->diagnostics_pipe);
  char path[sizeof target->control_pipe];
  tn_control_format_path(path, sizeof path, "", target->inner_pid, target->start_ticks);
  tn_text_copy(target->control_pipe, sizeof target->control_pipe, path + 1);
  find_socket(target, folder, target->control_pipe, sizeof target->control_pipe);
  closedir(folder);
}

static bool may_look_into(uint32_t pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%u/root/.", pid);
  return access(path, F_OK) == 0 || errno != EACCES;
}

static TnTargetAccess examine(TnTarget *target, unsigned long threads) {
  bool has_library = find_runtime_library(target);
  if (!has_library && !has_thread(target->pid, ".NET "))
    return TN_TARGET_NOT_DOTNET;
  bool is_open = may_look_into(target->pid);
  target->may_be_native = !has_library;
  target->is_starting =
      has_library && threads < THREADS_TO_LOOK_AT && !has_thread(target->pid, ".NET Finalizer");
  target->in_container = target->inner_pid != target->pid || has_own_mounts(target->pid);
  bool turned_off = read_environment(target);
  /* A process of our own with extra capabilities is closed to us in /proc, but its socket is not.
   */
  if (is_open || target->user_id == geteuid())
    find_sockets(target);
  if (target->diagnostics_pipe[0] != '\0' || target->control_pipe[0] != '\0')
    return TN_TARGET_READY;
  if (!is_open)
    return TN_TARGET_NO_PERMISSION;
  return turned_off ? TN_TARGET_DIAGNOSTICS_OFF : TN_TARGET_SOCKET_MISSING;
}

static bool describe(uint32_t pid, TnTarget *target, bool only_dotnet) {
  *target = (TnTarget){.pid = pid, .inner_pid = pid, .access = TN_TARGET_NOT_DOTNET};
  if (!read_state(pid, &target->start_ticks))
    return false;
  unsigned long threads = read_status(target);
  if (threads >= FEWEST_RUNTIME_THREADS)
    target->access = examine(target, threads);
  if (only_dotnet && target->access == TN_TARGET_NOT_DOTNET)
    return false;
  struct timespec uptime;
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  target->is_newborn =
      target->start_ticks / (uint64_t)sysconf(_SC_CLK_TCK) + 1 >= (uint64_t)uptime.tv_sec;
  read_command(target);
  read_user(target);
  return true;
}

bool tn_target_describe(uint32_t pid, TnTarget *target) {
  return describe(pid, target, false);
}

TnTarget *tn_target_list(size_t *count) {
  TnTarget *targets = NULL;
  *count = 0;
  DIR *proc = opendir("/proc");
  const struct dirent *entry;
  while (proc != NULL && (entry = readdir(proc)) != NULL) {
    TnTarget target;
    uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
    if (pid != 0 && describe(pid, &target, true))
      tn_target_append(&targets, count, &target);
  }
  if (proc != NULL)
    closedir(proc);
  return targets;
}

/* The first thread can be gone while the others still close the process's sockets. */
bool tn_target_is_ending(const TnTarget *target) {
  bool is_ending = false;
  for (int waited_ms = 0; waited_ms < ENDING_WAIT_MS; waited_ms += ENDING_POLL_MS) {
    uint64_t ticks;
    is_ending = !read_state(target->pid, &ticks) || ticks != target->start_ticks;
    if (is_ending && read_status(&(TnTarget){.pid = target->pid}) <= 1)
      break;
    usleep(ENDING_POLL_MS * 1000);
  }
  return is_ending;
}

void tn_target_sweep(const TnTarget *target) {
  const char *ours = getenv("TMPDIR");
  if (ours == NULL || *ours == '\0')
    ours = "/tmp";
  tn_scratch_sweep_path(ours);
  if (target->temp_folder[0] != '\0' &&
      (target->in_container || strcmp(target->temp_folder, ours) != 0))
    tn_scratch_sweep(tn_reach_folder(target, target->temp_folder));
}

bool tn_target_is_suspended(const TnTarget *target) {
  uint64_t ticks;
  char state = read_state(target->pid, &ticks);
  return state == 'T' || state == 't';
}

TnChannel tn_target_connect_diagnostics(const TnTarget *target) {
  return tn_reach_socket(target, target->diagnostics_pipe);
}

TnChannel tn_target_connect_control(const TnTarget *target) {
  return tn_reach_socket(target, target->control_pipe);
}
