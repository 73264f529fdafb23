#pragma once

#include <memory>

#include "gemflash/front/nvme/store.hh"

namespace gemflash::nvme
{

/**
 * The data that the host sees: an in-memory Store, which may overlay a raw
 * disk image.
 */
class Contents
{
  public:
    Contents();
    ~Contents();

    /**
     * Replaces the data with the image. Throws InputError if the image is
     * larger than `room` bytes.
     */
    void useImage(const std::string &path, bool writeThrough, uint64_t room);

    /** A range must lie wholly before or wholly after the end of `room`. */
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
