#include "gemflash/core/archive.hh"

#include <algorithm>

#include "gemflash/core/errors.hh"

namespace gemflash
{
namespace
{

/** The body of a section, which is stored as one string. */
class SectionArchive : public Archive
{
  public:
    SectionArchive(const Archive &outer, const std::string &name,
                   std::string &text)
        : Archive(outer.version()), key(name), body(text)
    {
        if (outer.loading()) {
            buffer = {body.data(), body.data() + body.size(), true};
        }
    }

    bool loading() const override { return buffer.loading; }

    void bytes(void *data, size_t size) override
    {
        if (!loading()) {
            body.append(static_cast<const char *>(data), size);
            return;
        }
        if (size > buffer.left()) {
            throw InputError(format("the checkpoint holds less state for "
                                    "'%s' than its visit() lists; restore it "
                                    "with the code that saved it",
                                    key.c_str()));
        }
        std::copy_n(buffer.next, size, static_cast<char *>(data));
        buffer.next += size;
    }

  private:
    const std::string &key;
    std::string &body;
};

} // namespace

void
Archive::section(const std::string &key,
                 const std::function<void(Archive &)> &visit)
{
    std::string storedKey = key;
    std::string body;
    if (!loading()) {
        SectionArchive inner(*this, key, body);
        visit(inner);
    }
    (*this)(storedKey, body);
    if (loading() && storedKey == key) {
        SectionArchive inner(*this, key, body);
        visit(inner);
    }
}

void
Archive::policySection(const std::string &key,
                       const std::function<void(Archive &)> &visit)
{
    section(key, [&](Archive &inner) {
        inner.structsAreRaw = inner.version() == 1;
        visit(inner);
    });
}

} // namespace gemflash
