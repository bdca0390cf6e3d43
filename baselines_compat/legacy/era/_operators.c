/* Lets `promotion.py` change the operands of numpy's operators, at no cost where their types cannot matter.
 *
 * `operators.py` has the twin in Python, which gives the same results.
 */
#include <Python.h>
#include <math.h>

/* The start of an ndarray, as numpy's ABI fixes it. Building then needs no numpy. */
typedef struct {
    PyObject_HEAD
    char *data;
    int ndim;
} Array;

#define CLASSES(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14)
/* Each operator's names: in a type's slots, in the C API, and in Python. */
#define OPERATORS(F, at) \
    F(at, add, Add, "add") F(at, subtract, Subtract, "sub") F(at, multiply, Multiply, "mul") \
    F(at, true_divide, TrueDivide, "truediv") F(at, floor_divide, FloorDivide, "floordiv") \
    F(at, remainder, Remainder, "mod") F(at, lshift, Lshift, "lshift") F(at, rshift, Rshift, "rshift") \
    F(at, and, And, "and") F(at, or, Or, "or") F(at, xor, Xor, "xor")
enum { NDARRAY, FLOAT64, INT64, MOST_CLASSES = 15 };

static PyTypeObject *classes[MOST_CLASSES];
static PyNumberMethods todays[MOST_CLASSES];
static richcmpfunc todays_compare[MOST_CLASSES];
static PyObject *hook, *exempt, *file_key;

static int is_array(PyObject *x) { return Py_IS_TYPE(x, classes[NDARRAY]) && ((Array *)x)->ndim; }

static int is_wide(PyObject *x) {
    return Py_IS_TYPE(x, classes[FLOAT64]) || Py_IS_TYPE(x, classes[INT64]) || PyFloat_CheckExact(x) ||
           PyLong_CheckExact(x);
}

/* A number of Python's that fits every dtype of its kind. */
static int is_small(PyObject *x) {
    int overflow;
    if (PyFloat_CheckExact(x)) return fabs(PyFloat_AS_DOUBLE(x)) < 65000;
    return PyLong_CheckExact(x) && (unsigned long)PyLong_AsLongAndOverflow(x, &overflow) < 128;
}

static int may_differ(PyObject *a, PyObject *b) {
    if (is_array(a)) return !is_array(b) && !is_small(b);
    if (is_array(b)) return !is_small(a);
    return !is_wide(a) || !is_wide(b);
}

static int caller_is_exempt(void) {
    PyObject *globals = PyEval_GetGlobals(), *file = globals ? PyDict_GetItem(globals, file_key) : NULL;
    return !globals || (file && PyUnicode_CheckExact(file) && PySet_Contains(exempt, file) == 1);
}

/* Returns from the operator with `call`, if the hook gives other operands. They are named x and y there. */
#define TRY_HOOK(name, in_place, call) \
    if (may_differ(a, b) && !caller_is_exempt()) { \
        PyObject *pair = PyObject_CallFunction(hook, "OsOOO", PyEval_GetFrame(), name, a, b, in_place), *x, *y; \
        if (pair != Py_None) { \
            PyObject *result = pair && PyArg_ParseTuple(pair, "OO", &x, &y) ? call : NULL; \
            Py_XDECREF(pair); \
            return result; \
        } \
        Py_DECREF(pair); \
    }

#define DEFINE_BINARY(at, name, Name, word) \
    static PyObject *name##_##at(PyObject *a, PyObject *b) { \
        TRY_HOOK(word, Py_False, PyNumber_##Name(x, y)) \
        return todays[at].nb_##name(a, b); \
    }
#define DEFINE_CLASS(at) \
    OPERATORS(DEFINE_BINARY, at) \
    DEFINE_BINARY(at, divmod, Divmod, "divmod") \
    static PyObject *power_##at(PyObject *a, PyObject *b, PyObject *modulus) { \
        TRY_HOOK("pow", Py_False, PyNumber_Power(x, y, modulus)) \
        return todays[at].nb_power(a, b, modulus); \
    } \
    static PyObject *compare_##at(PyObject *a, PyObject *b, int how) { \
        TRY_HOOK("compare", Py_False, PyObject_RichCompare(x, y, how)) \
        return todays_compare[at](a, b, how); \
    }
CLASSES(DEFINE_CLASS)

/* Only arrays change in place. */
#define DEFINE_IN_PLACE(at, name, Name, word) \
    static PyObject *inplace_##name(PyObject *a, PyObject *b) { \
        TRY_HOOK(word, Py_True, todays[at].nb_inplace_##name(x, y)) \
        return todays[at].nb_inplace_##name(a, b); \
    }
OPERATORS(DEFINE_IN_PLACE, NDARRAY)

static PyObject *inplace_power(PyObject *a, PyObject *b, PyObject *modulus) {
    TRY_HOOK("pow", Py_True, todays[NDARRAY].nb_inplace_power(x, y, modulus))
    return todays[NDARRAY].nb_inplace_power(a, b, modulus);
}

#define SET_BINARY(at, name, ...) if (todays[at].nb_##name) ours[at].nb_##name = name##_##at;
#define SET_IN_PLACE(at, name, ...) ours[at].nb_inplace_##name = inplace_##name;
#define SET_CLASS(at) \
    if (classes[at]) { \
        ours[at] = todays[at] = *classes[at]->tp_as_number; \
        OPERATORS(SET_BINARY, at) \
        SET_BINARY(at, divmod) \
        SET_BINARY(at, power) \
        classes[at]->tp_as_number = &ours[at]; \
        todays_compare[at] = classes[at]->tp_richcompare; \
        classes[at]->tp_richcompare = compare_##at; \
    }

/* intercept(classes, hook, exempt): the classes are ndarray, float64, int64, and then the other scalars'. */
static PyObject *intercept(PyObject *module, PyObject *args) {
    static PyNumberMethods ours[MOST_CLASSES];
    PyObject *given, *function, *files;
    if (!PyArg_ParseTuple(args, "O!OO!", &PyTuple_Type, &given, &function, &PySet_Type, &files)) return NULL;
    if (hook || PyTuple_GET_SIZE(given) <= INT64 || PyTuple_GET_SIZE(given) > MOST_CLASSES)
        return PyErr_Format(PyExc_ValueError, "Intercept 3 to %d classes, once.", MOST_CLASSES);
    if (!(file_key = PyUnicode_InternFromString("__file__"))) return NULL;
    hook = Py_NewRef(function);
    exempt = Py_NewRef(files);
    for (int at = 0; at < PyTuple_GET_SIZE(given); at++) classes[at] = (PyTypeObject *)PyTuple_GET_ITEM(given, at);
    CLASSES(SET_CLASS)
    OPERATORS(SET_IN_PLACE, NDARRAY)
    SET_IN_PLACE(NDARRAY, power)
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"intercept", intercept, METH_VARARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_operators", NULL, -1, methods};

PyMODINIT_FUNC PyInit__operators(void) { return PyModule_Create(&definition); }
