#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace gemflash
{

/** Saves or loads state. A component lists its state once, in visit(). */
class Archive
{
  public:
    virtual ~Archive() = default;
    virtual bool loading() const = 0;
    virtual void bytes(void *data, size_t size) = 0;

    template <class... Fields> void operator()(Fields &...fields)
    {
        (field(fields), ...);
    }

    /**
     * State that depends on settings which may change. It is loaded only if
     * `key`, which stands for those settings, is as it was.
     */
    void section(const std::string &key,
                 const std::function<void(Archive &)> &visit);

  private:
    template <class Value> void field(Value &value)
    {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            bytes(&value, sizeof value);
        } else {
            value.visit(*this);
        }
    }

    template <class Value, class Allocator>
    void field(std::vector<Value, Allocator> &values)
    {
        resize(values);
        if constexpr (std::is_trivially_copyable_v<Value>) {
            bytes(values.data(), values.size() * sizeof(Value));
        } else {
            for (Value &value : values) {
                field(value);
            }
        }
    }

    template <class Value> void field(std::deque<Value> &values)
    {
        resize(values);
        for (Value &value : values) {
            field(value);
        }
    }

    void field(std::vector<bool> &bits)
    {
        std::vector<uint8_t> flags(bits.begin(), bits.end());
        field(flags);
        bits.assign(flags.begin(), flags.end());
    }

    void field(std::string &text)
    {
        resize(text);
        bytes(text.data(), text.size());
    }

    template <class Sequence> void resize(Sequence &sequence)
    {
        uint64_t size = sequence.size();
        field(size);
        sequence.resize(size);
    }
};

} // namespace gemflash
