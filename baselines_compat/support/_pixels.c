/* Loops over the pixels of Atari's frames, which `compiled.py` loads. Arrays must be contiguous.
 *
 * Those that make frames have twins in numpy, which give the same bytes.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define WORD 8        /* Screens are compared in words of this many pixels. */
#define BLOCK 40      /* Most runs of this many words are unchanged. */
#define MOST_ROWS 512
#define TAPS 8        /* The most pixels, along one side, that make up a small pixel. */

/* A small pixel's sources along one side: `count` pixels from `first` on. A side's pixels all have the same count. */
typedef struct {
    int32_t first, count;
    float weights[TAPS];
} Taps;

/* The bytes of a pixel, and the rows and columns that make up a small one. */
typedef struct {
    int channels, rows, columns;
} Form;

static PyObject *finish(Py_buffer *arrays, int count, int fits, PyObject *result) {
    while (count--) PyBuffer_Release(&arrays[count]);
    if (!fits) return PyErr_Format(PyExc_ValueError, "The arrays' sizes do not fit each other.");
    Py_INCREF(result);
    return result;
}

/* capture(screen, slot, changed, known): copy the screen to the slot, and flag the words that this changes.
 * Returns whether those have only the palette indices that `known` lists. */
static PyObject *capture(PyObject *module, PyObject *args) {
    Py_buffer a[4];
    if (!PyArg_ParseTuple(args, "y*w*w*y*", &a[0], &a[1], &a[2], &a[3])) return NULL;
    const uint8_t *screen = a[0].buf, *known = a[3].buf;
    uint8_t *slot = a[1].buf, *changed = a[2].buf, is_known[256] = {0}, all_known = 1;
    Py_ssize_t words = a[2].len;
    if (a[0].len != words * WORD || a[1].len != words * WORD) return finish(a, 4, 0, NULL);

    for (Py_ssize_t i = 0; i < a[3].len; i++) is_known[known[i]] = 1;
    for (Py_ssize_t first = 0; first < words; first += BLOCK) {
        const Py_ssize_t last = Py_MIN(first + BLOCK, words);
        if (!memcmp(screen + first * WORD, slot + first * WORD, (last - first) * WORD)) continue;
        for (Py_ssize_t at = first * WORD; at < last * WORD; at += WORD) {
            if (!memcmp(screen + at, slot + at, WORD)) continue;
            memcpy(slot + at, screen + at, WORD);
            changed[at / WORD] = 1;
            for (int i = 0; i < WORD; i++) all_known &= is_known[screen[at + i]];
        }
    }
    return finish(a, 4, 1, all_known ? Py_True : Py_False);
}

/* One small pixel. The order of these sums is OpenCV's, since it decides how a half is rounded. */
static inline uint8_t average(const uint8_t *picture, int width, const Taps *down, const Taps *across, Form form) {
    const uint8_t *row = picture + (down->first * width + across->first) * form.channels;
    float sum = 0;
    for (int y = 0; y < form.rows; y++, row += width * form.channels) {
        float row_sum = 0;
        for (int x = 0; x < form.columns; x++) row_sum += row[x * form.channels] * across->weights[x];
        sum += row_sum * down->weights[y];
    }
    return (uint8_t)lrintf(sum);
}

static int taps_fit(const Taps *taps, int size, int length) {
    for (int i = 0; i < size; i++)
        if (taps[i].first < 0 || taps[i].count != taps->count || taps[i].first + taps[i].count > length) return 0;
    return size > 0 && taps->count > 0 && taps->count <= TAPS;
}

/* The work of `redraw`, on its arrays. */
static inline __attribute__((always_inline)) void paint(const Py_buffer *a, int width, Form form) {
    const uint8_t *pair = a[0].buf, *colours = a[2].buf;
    uint8_t *changed = a[1].buf, *end = changed + a[1].len, *picture = a[3].buf, *frame = a[4].buf;
    const Taps *down = a[5].buf, *across = a[6].buf;
    const int pixels = a[1].len * WORD, size = a[5].len / sizeof(Taps), row_words = width / WORD;

    /* A bit for each word of a row. Sprites that only swap between the two screens change nothing. */
    uint64_t repainted[MOST_ROWS] = {0};
    for (uint8_t *flag = changed; (flag = memchr(flag, 1, end - flag));) {
        for (; flag < end && *flag; *flag++ = 0) {
            const int word = flag - changed;
            int differs = 0;
            for (int at = word * WORD; at < (word + 1) * WORD; at++) {
                const uint8_t *colour = colours + (pair[at] << 8 | pair[pixels + at]) * form.channels;
                for (int c = 0; c < form.channels; c++) {
                    differs |= picture[at * form.channels + c] ^ colour[c];
                    picture[at * form.channels + c] = colour[c];
                }
            }
            repainted[word / row_words] |= (uint64_t)(differs != 0) << word % row_words;
        }
    }

    uint64_t sources[MOST_ROWS]; /* The words of a row that each small column takes from. */
    for (int x = 0; x < size; x++)
        sources[x] = 1ull << across[x].first / WORD | 1ull << (across[x].first + form.columns - 1) / WORD;
    for (int y = 0; y < size; y++) {
        uint64_t words = 0;
        for (int row = 0; row < form.rows; row++) words |= repainted[down[y].first + row];
        for (int x = 0; words && x < size; x++)
            for (int c = 0; words & sources[x] && c < form.channels; c++)
                frame[(y * size + x) * form.channels + c] = average(picture + c, width, &down[y], &across[x], form);
    }
}

/* redraw(pair, changed, colours, picture, frame, down, across, width): colour the changed words of the picture by the
 * two screens' indices, clear their flags, and shrink them into the frame. */
static PyObject *redraw(PyObject *module, PyObject *args) {
    Py_buffer a[7];
    int width;
    if (!PyArg_ParseTuple(args, "y*w*y*w*w*y*y*i", &a[0], &a[1], &a[2], &a[3], &a[4], &a[5], &a[6], &width)) return NULL;
    const Taps *down = a[5].buf, *across = a[6].buf;
    const int pixels = a[1].len * WORD, channels = a[2].len >> 16, size = a[5].len / sizeof(Taps);
    const int row_words = width / WORD, height = row_words > 0 ? a[1].len / row_words : 0;
    int fits = row_words <= 64 && height <= MOST_ROWS && height * width == pixels && a[0].len == 2 * pixels;
    fits = fits && a[3].len == pixels * channels && a[4].len == size * size * channels && a[6].len == a[5].len;
    fits = fits && size <= MOST_ROWS && taps_fit(down, size, height) && taps_fit(across, size, width);
    if (!fits) return finish(a, 7, 0, NULL);

    /* With the usual form as constants, the compiler unrolls the loops. */
    if (channels == 1 && down->count == 3 && across->count == 3) paint(a, width, (Form){1, 3, 3});
    else paint(a, width, (Form){channels, down->count, across->count});
    return finish(a, 7, 1, Py_None);
}

/* push(stack, frame, pushed): for stacks of four bytes a pixel, drop the oldest byte and add the frame's. */
static PyObject *push(PyObject *module, PyObject *args) {
    Py_buffer a[3];
    if (!PyArg_ParseTuple(args, "y*y*w*", &a[0], &a[1], &a[2])) return NULL;
    const uint8_t *restrict stack = a[0].buf, *restrict frame = a[1].buf;
    uint8_t *restrict pushed = a[2].buf;
    const Py_ssize_t pixels = a[1].len;
    if (a[0].len != 4 * pixels || a[2].len != 4 * pixels) return finish(a, 3, 0, NULL);

    for (Py_ssize_t i = 0; i < pixels; i++) {
        uint32_t four;
        memcpy(&four, stack + 4 * i, 4);
        four = PY_LITTLE_ENDIAN ? four >> 8 | (uint32_t)frame[i] << 24 : four << 8 | frame[i];
        memcpy(pushed + 4 * i, &four, 4);
    }
    return finish(a, 3, 1, Py_None);
}

static inline uint32_t hash(const uint8_t *bytes, int length) {
    uint64_t sum = 0, word;
    for (int at = 0; at + 8 <= length; at += 8) {
        memcpy(&word, bytes + at, 8);
        sum = (sum ^ sum >> 29 ^ word) * 0x9E3779B97F4A7C15u;
    }
    return sum >> 32;
}

/* distinct_patches(images, numbers, patches, height, width, depth, kernel, stride): list each distinct patch once, and
 * give each place the number of its patch. A pixel has `depth` bytes. Returns the count, or -1 if they do not fit. */
static PyObject *distinct_patches(PyObject *module, PyObject *args) {
    Py_buffer a[3];
    int height, width, depth, kernel, stride;
    if (!PyArg_ParseTuple(args, "y*w*w*iiiii", &a[0], &a[1], &a[2], &height, &width, &depth, &kernel, &stride))
        return NULL;
    if (depth < 1 || stride < 1 || kernel < 1 || kernel > height || kernel > width) return finish(a, 3, 0, NULL);
    const int rows = (height - kernel) / stride + 1, columns = (width - kernel) / stride + 1;
    const int line = kernel * depth, length = kernel * line, places = rows * columns;
    const Py_ssize_t image_bytes = (Py_ssize_t)height * width * depth, images = a[0].len / image_bytes;
    const Py_ssize_t room = a[2].len / length;
    if (a[1].len != images * places * 4 || room < 1 || room > 1 << 29) return finish(a, 3, 0, NULL);
    int32_t *numbers = a[1].buf, count = 0;
    uint8_t *patches = a[2].buf;

    /* An open hash table of the patches' numbers plus 1, at most half full. */
    uint32_t mask = 1;
    while (mask < 2 * room) mask = mask << 1 | 1;
    int32_t *table = PyMem_Calloc((size_t)mask + 1, 4);
    if (!table) return finish(a, 3, 1, Py_None), PyErr_NoMemory();

    for (Py_ssize_t at = 0; at < images * places && count < room; at++) {
        const int place = at % places, corner = (place / columns * width + place % columns) * stride * depth;
        const uint8_t *source = (uint8_t *)a[0].buf + at / places * image_bytes + corner;
        uint8_t *patch = patches + (Py_ssize_t)count * length;
        for (int y = 0; y < kernel; y++) memcpy(patch + y * line, source + y * width * depth, line);
        /* Most places show what they showed in the image before. */
        int32_t number = at < places ? -1 : numbers[at - places];
        if (number < 0 || memcmp(patch, patches + (Py_ssize_t)number * length, length)) {
            uint32_t slot = hash(patch, length) & mask;
            while (table[slot] && memcmp(patch, patches + (Py_ssize_t)(table[slot] - 1) * length, length))
                slot = (slot + 1) & mask;
            if (!table[slot]) table[slot] = ++count;
            number = table[slot] - 1;
        }
        numbers[at] = number;
    }
    PyMem_Free(table);
    Py_DECREF(finish(a, 3, 1, Py_None));
    return PyLong_FromLong(count < room ? count : -1);
}

static PyMethodDef functions[] = {
    {"capture", capture, METH_VARARGS},
    {"redraw", redraw, METH_VARARGS},
    {"push", push, METH_VARARGS},
    {"distinct_patches", distinct_patches, METH_VARARGS},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_pixels", .m_methods = functions};

PyMODINIT_FUNC PyInit__pixels(void) { return PyModule_Create(&definition); }
