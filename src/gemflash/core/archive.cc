#include "gemflash/core/archive.hh"

#include "gemflash/core/errors.hh"

namespace gemflash
{
namespace
{

class TextArchive : public Archive
{
  public:
    TextArchive(std::string &held, bool load) : text(held), reads(load) {}

    bool loading() const override { return reads; }

    void bytes(void *data, size_t size) override
    {
        if (!reads) {
            text.append(static_cast<const char *>(data), size);
            return;
        }
        GEMFLASH_CHECK(size <= text.size() - taken);
        taken += text.copy(static_cast<char *>(data), size, taken);
    }

  private:
    std::string &text;
    bool reads;
    size_t taken = 0;
};

} // namespace

void
Archive::section(const std::string &key,
                 const std::function<void(Archive &)> &visit)
{
    std::string storedKey = key;
    std::string body;
    TextArchive inner(body, loading());
    if (!loading()) {
        visit(inner);
    }
    (*this)(storedKey, body);
    if (loading() && storedKey == key) {
        visit(inner);
    }
}

} // namespace gemflash
