#include "gemflash/controller/retry_policy.hh"

namespace gemflash
{
namespace
{

/** Every read starts at the usual voltage, and tries each level in turn. */
class Sequential : public RetryPolicy
{
  public:
    bool remembers() const override { return false; }
    uint32_t nextLevel(const ReadAttempt &read) override
    {
        return read.level + 1;
    }
};

const bool Added = Registry<RetryPolicy>::add<Sequential>("sequential");

} // namespace
} // namespace gemflash
