// Saves or restores a file system's or a flash memory's state as its gem5
// adapter does, but over a stand-in drive, so that no gem5 is needed.
//
//     fronts save|restore folder|memory FILE
//
// After a restore it does more work, and prints each command that reaches the
// drive.

#include <cstdio>

#include "gemflash/core/image_file.hh"
#include "gemflash/core/random.hh"

// The release has these elsewhere, and gets them from front_states.py.
#if __has_include("gemflash/front/tasks.hh")
#include "gemflash/front/files/file_system.hh"
#include "gemflash/front/memory/byte_ssd.hh"
#endif

namespace
{

using namespace gemflash;

constexpr uint64_t Block = 4096;
constexpr uint64_t DriveBlocks = 256;

/** Prints each command, and completes it 10 us later. */
class PrintingDrive : public BlockDevice, private Process
{
  public:
    explicit PrintingDrive(EventQueue &events) { join(events); }

    uint64_t capacitySectors() const override
    {
        return DriveBlocks * unitSectors();
    }
    uint32_t unitSectors() const override { return Block / SectorBytes; }
    bool hasVolatileCache() const override { return true; }

    void submit(const BlockCommand &command, BlockClient &client,
                uint64_t cookie) override
    {
        std::printf("%s %lu+%lu at %lu\n", nameOf(command.op),
                    command.first.value, command.sectors, now());
        const Time end = now() + 10 * Microsecond;
        waiting.push_back(
            {&client, {command, Outcome::Success, cookie, now(), end}});
        schedule(end, 0);
    }

  private:
    void handle(uint8_t, uint32_t) override
    {
        const auto [client, completion] = waiting.front();
        waiting.pop_front();
        client->completed(completion);
    }

    std::deque<std::pair<BlockClient *, Completion>> waiting;
};

/** Moves the state to or from `file`, which starts with `magic`. */
void
transferState(bool saving, const char *file, const char *magic,
              const std::function<void(Archive &)> &visit)
{
    ImageFormat kind = DriveCheckpoint;
    kind.magic = magic;
    (saving ? saveImage : loadImage)(file, visit, kind);
}

void
useFiles(FileSystem &files, EventQueue &events, uint64_t seed)
{
    Random random(seed, Purpose::Workload);
    for (int call = 0; call < 120; ++call) {
        const FileSpan span{1 + random.below(3), random.below(60 * Block),
                            1 + random.below(5 * Block)};
        const Tasks::Id task = files.tasks.open();
        if (const uint64_t choice = random.below(10); choice < 5) {
            files.write(span, choice == 0, false, task);
        } else if (choice < 9) {
            files.read(span, false, task);
        } else {
            files.discard(span, task);
        }
        files.tasks.close(task);
        events.stepOn(Never);
    }
}

void
readFirstFile(FileSystem &files, EventQueue &events, uint64_t block)
{
    const Tasks::Id task = files.tasks.open();
    files.read({1, block * Block, Block}, false, task);
    files.tasks.close(task);
    events.stepOn(Never);
}

void
runFolder(bool saving, const char *file, EventQueue &events,
          BlockDevice &drive)
{
    FileSystem files(FileSettings({{"files.page_cache", "128KiB"},
                                   {"files.dirty_share", "0.8"}}),
                     drive);
    // What FlashFolder stores ahead of the file system.
    std::vector<std::string> paths;
    std::vector<FileId> ids;
    FileId lastId = 0;
    uint64_t orphans = 0;
    if (saving) {
        paths = {"a", "b", "deep/c"};
        ids = {1, 2, lastId = 3};
        useFiles(files, events, 1);
        readFirstFile(files, events, 20);
    }
    transferState(saving, file, "gemflash folder\n", [&](Archive &archive) {
        archive(paths, ids, lastId, orphans, files);
    });
    if (!saving) {
        std::printf("%s is file %lu\n", paths.back().c_str(), ids.back());
        // It reads ahead only if it remembers where the last read ended.
        readFirstFile(files, events, 21);
        useFiles(files, events, 2);
    }
}

struct IgnoringClient : ByteClient
{
    void answered(uint64_t, bool) override {}
};

void
useMemory(ByteSsd &memory, EventQueue &events, uint64_t seed)
{
    Random random(seed, Purpose::Workload);
    for (int access = 0; access < 120; ++access) {
        const bool writes = random.below(2) == 0;
        memory.submit({random.below(24) * Block, 64, !writes, writes, 0}, 0);
        events.stepOn(Never);
    }
}

void
runMemory(bool saving, const char *file, EventQueue &events,
          BlockDevice &drive)
{
    IgnoringClient client;
    ByteSsd memory(
        ByteSsdSettings(SettingTexts{{"memory.cache_size", "64KiB"}}),
        24 * Block, drive, events, client);
    if (saving) {
        useMemory(memory, events, 1);
    }
    transferState(saving, file, "gemflash memory\n",
                  [&](Archive &archive) { archive(memory); });
    if (!saving) {
        useMemory(memory, events, 2);
    }
}

} // namespace

int
main(int, char **words)
{
    EventQueue events;
    PrintingDrive drive(events);
    const auto run = words[2] == std::string("folder") ? runFolder : runMemory;
    run(words[1] == std::string("save"), words[3], events, drive);
}
