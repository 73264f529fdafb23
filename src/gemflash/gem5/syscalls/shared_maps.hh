#pragma once

#include <memory>
#include <vector>

#include "gemflash/front/files/file_system.hh"
#include "sim/process.hh"

namespace gem5::flash
{

/**
 * The shared, read-only mappings of files. gem5 copies a page in when
 * it is first touched, so later changes to the file must be copied too.
 */
class SharedMaps
{
  public:
    /** Its inode, and its id on a drive, as an inode may be used again. */
    using File = std::pair<std::pair<dev_t, ino_t>, gemflash::FileId>;

    struct Map
    {
        /** The address space, which a process's threads share. */
        std::weak_ptr<MemState> memory;
        Addr start;
        uint64_t bytes;
        File file;
        uint64_t offset;
        /** gem5 reads nothing past the size that the file had when mapped. */
        uint64_t sizeThen;
    };

    void add(const Map &map) { maps.push_back(map); }
    bool any() const { return !maps.empty(); }
    bool shows(const File &file) const;
    /** Whether a mapping has any of those bytes. */
    bool covers(const Process &process, Addr start, uint64_t bytes) const;
    void remove(const Process &process, Addr start, uint64_t bytes);
    /** Gives a forked child its parent's mappings. */
    void inherit(const Process &parent, const Process &child);
    /** Shows a change in every mapping. A null `data` stands for zeros. */
    void update(System &system, const File &file,
                const gemflash::FileSpan &span, const uint8_t *data) const;

  private:
    std::vector<Map> maps;
};

} // namespace gem5::flash
