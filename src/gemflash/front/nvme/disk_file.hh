#pragma once

#include <cstdint>
#include <string>

namespace gemflash::nvme
{

/** A raw disk image. It reads as zeros past its end, and grows if written. */
class DiskFile
{
  public:
    /** Throws InputError. Any later failure is a RunError. */
    DiskFile(std::string name, bool forWriting);
    DiskFile(const DiskFile &) = delete;
    DiskFile &operator=(const DiskFile &) = delete;
    ~DiskFile();

    uint64_t size() const { return length; }
    void read(uint64_t offset, uint64_t bytes, uint8_t *into) const;
    void write(uint64_t offset, uint64_t bytes, const uint8_t *from);
    void zero(uint64_t offset, uint64_t bytes);
    /** Depends only on the contents, so a copy has the same checksum. */
    uint64_t checksum() const;

    const std::string path;
    const bool writable;

  private:
    /** Why the opened file cannot be used, or an empty string. */
    std::string inspect();
    [[noreturn]] void fail(const char *action, const char *cause) const;

    int descriptor;
    uint64_t length = 0;
};

} // namespace gemflash::nvme
