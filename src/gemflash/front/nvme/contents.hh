#pragma once

#include <memory>

#include "gemflash/front/nvme/store.hh"

namespace gemflash::nvme
{

/** The drive's bytes: a store, which may lie over a raw disk image. */
class Contents
{
  public:
    Contents();
    ~Contents();

    /** Replaces all that is held. Throws InputError if it exceeds `room`. */
    void useImage(const std::string &path, bool writeThrough, uint64_t room);

    /** No range may cross the end of `room`. */
    void read(uint64_t offset, uint64_t bytes, uint8_t *into) const;
    void write(uint64_t offset, uint64_t bytes, const uint8_t *from);
    void zero(uint64_t offset, uint64_t bytes);
    uint64_t bytesHeld() const { return store.bytesHeld(); }

    /** Loading throws InputError unless the image is as it was. */
    void visit(Archive &archive, const std::string &checkpoint);

  private:
    struct Image;

    bool writesThrough(uint64_t offset) const;
    void hide(uint64_t offset, uint64_t bytes);
    void checkImage(Archive &archive, const std::string &checkpoint) const;

    Store store;
    std::unique_ptr<Image> image;
};

} // namespace gemflash::nvme
