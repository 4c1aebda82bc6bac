// What a C++ library needs in order to be measured at its best: streams that work on memory directly, and an
// engine for code that archives a workload's own structs.
#pragma once

#include <cstring>
#include <istream>
#include <ostream>
#include <vector>

#include "bench.h"

namespace peer {

// It keeps its capacity from one save to the next.
class Sink : public std::streambuf {
  public:
    void clear() {
        used = 0;
    }
    size_t size() const {
        return used;
    }
    char *data() {
        return bytes.data();
    }

  protected:
    std::streamsize xsputn(const char *text, std::streamsize count) override {
        const auto more = static_cast<size_t>(count);
        if (used + more > bytes.size())
            bytes.resize(2 * (used + more));
        std::memcpy(bytes.data() + used, text, more);
        used += more;
        return count;
    }
    int_type overflow(int_type letter) override {
        const auto byte = static_cast<char>(letter);
        xsputn(&byte, 1);
        return letter;
    }

  private:
    std::vector<char> bytes;
    size_t used = 0;
};

class Source : public std::streambuf {
  public:
    explicit Source(Sink &saved) {
        setg(saved.data(), saved.data(), saved.data() + saved.size());
    }

  protected:
    std::streamsize xsgetn(char *text, std::streamsize count) override {
        const std::streamsize taken = count < egptr() - gptr() ? count : egptr() - gptr();
        std::memcpy(text, gptr(), static_cast<size_t>(taken));
        setg(eback(), gptr() + taken, egptr());
        return taken;
    }
};

// `Code` is made from the game, and has `save(ostream &)` and a static `load(istream &)`.
template <class Code> struct OverStructs {
    const Workload *workload;
    Code code;
    Sink sink;

    static void *start(const Workload *workload, const void *game) {
        return new OverStructs{workload, Code(game), {}};
    }
    static size_t save(void *state) {
        auto *self = static_cast<OverStructs *>(state);
        self->sink.clear();
        std::ostream stream(&self->sink);
        self->code.save(stream);
        return self->sink.size();
    }
    static void *load(void *state) {
        Source source(static_cast<OverStructs *>(state)->sink);
        std::istream stream(&source);
        return Code::load(stream);
    }
    static void discard(void *state, void *loaded) {
        static_cast<OverStructs *>(state)->workload->release(loaded);
    }
    static void stop(void *state) {
        delete static_cast<OverStructs *>(state);
    }
    static constexpr Engine engine(const char *name) {
        return {name, start, save, load, nullptr, discard, stop};
    }
};

template <class T> T *allocate_array(size_t count) {
    return static_cast<T *>(allocate(count * sizeof(T)));
}

} // namespace peer
