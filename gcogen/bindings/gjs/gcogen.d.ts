// SPDX-License-Identifier: LGPL-2.1-or-later

// The types of gcogen.js, for TypeScript 4.8 or later. Keep this file beside it. It needs no other
// declarations: the classes of GIO are named by a few of their methods. Times are in milliseconds.

declare namespace Gcogen {
    interface GObject {
        notify(name: string): void;
    }
    interface GType {
        readonly name: string;
    }
    interface GError {
        readonly domain: number;
        readonly code: number;
        readonly message: string;
    }
    interface Bytes {
        get_size(): number;
        toArray(): Uint8Array;
    }
    interface Cancellable {
        cancel(): void;
        is_cancelled(): boolean;
    }
    interface File {
        get_uri(): string;
    }
    interface InputStream {
        read_bytes(count: number, cancellable: any): unknown;
    }
    interface OutputStream {
        write_bytes(bytes: any, cancellable: any): unknown;
    }
    interface IOStream {
        get_input_stream(): InputStream;
    }
    interface Subprocess {
        get_stdout_pipe(): InputStream | null;
    }

    /** The class or GType of elements, for a consumer in C. */
    type ElementType = GType | {readonly $gtype: unknown};
    type Later<T> = T | PromiseLike<T>;
    type Elements<T> = AsyncIterable<T> | Iterable<Later<T>>;
    /** A function that declares a parameter gets a Gio.Cancellable, which a close cancels. */
    type Source<T> = Later<Elements<T>> | ((cancellable: any) => Later<Elements<T>>);
    type ElementOf<S> = S extends Source<infer T> ? T : never;
    type Piece = string | Uint8Array | Bytes;
    /** A string is a path. */
    type Input = Piece | File | InputStream | IOStream | Subprocess | Source<Piece>;
    type Step<T> = {done: false, value: T} | {done: true, value: undefined};
    type Cancel = Cancellable | null;

    enum Status {ERROR = -1, END, READY, PENDING}
    enum Change {NONE, CREATED, CHANGED, DELETED}
    enum WalkFlags {
        NONE = 0, FOLLOW_SYMLINKS = 1, CONTENTS_FIRST = 2, INCLUDE_ROOT = 4, SAME_FILE_SYSTEM = 8,
    }

    /** The type that holds any JavaScript value. */
    const ANY: GType;

    interface LoopOptions {
        /** The most elements that are taken at once. */
        size?: number;
        cancellable?: Cancel;
        /** Leaving the loop does not close the generator. */
        keepOpen?: boolean;
    }

    abstract class Generator<T> implements AsyncIterable<T> {
        [Symbol.asyncIterator](): AsyncIterableIterator<T>;
        elements(options?: LoopOptions): AsyncIterableIterator<T>;
        batches(options?: LoopOptions): AsyncIterableIterator<T[]>;
        get_element_type(): GType;

        map<U>(func: (element: T) => Later<U>, type?: ElementType): Generator<U>;
        concurrent_map<U>(func: (element: T, cancellable: any) => Later<U>, maxJobs?: number,
            options?: {ordered?: boolean, type?: ElementType}): Generator<U>;
        scan<U>(func: (total: U, element: T) => Later<U>, initial: U,
            type?: ElementType): Generator<U>;
        tap(func: (element: T) => unknown): Generator<T>;
        filter<U extends T>(func: (element: T) => element is U): Generator<U>;
        filter(func: (element: T) => unknown): Generator<T>;
        take(count: number): Generator<T>;
        skip(count: number): Generator<T>;
        take_while(func: (element: T) => unknown): Generator<T>;
        skip_while(func: (element: T) => unknown): Generator<T>;
        distinct(key?: ((element: T) => unknown) | null): Generator<T>;
        chunk(count: number): Generator<T[]>;
        chunk_timed(count: number, firstDelay: number, delay?: number): Generator<T[]>;
        group_adjacent(key?: ((element: T) => unknown) | null): Generator<T[]>;
        flat_map<U>(func: (element: T) => Source<U>, type?: ElementType): Generator<U>;
        switch_to_latest<U>(func: (element: T) => Source<U>, type?: ElementType): Generator<U>;
        catch(func: (error: unknown) => Later<Elements<T> | null | void>): Generator<T>;
        concat(...others: Source<T>[]): Generator<T>;
        merge(...others: Source<T>[]): Generator<T>;
        zip<U, V = [T, U]>(other: Source<U>, join?: (first: T, second: U) => Later<V>,
            type?: ElementType): Generator<V>;
        combine_latest<U, V = [T, U]>(other: Source<U>, join?: (first: T, second: U) => Later<V>,
            type?: ElementType): Generator<V>;
        tee(count?: number, maxAhead?: number): Generator<T>[];
        buffer(buffer?: Buffer | string, capacity?: number): Generator<T>;
        run_on(scheduler: Scheduler | string, buffer?: Buffer | string | null): Generator<T>;
        throttle(interval: number): Generator<T>;
        debounce(delay: number): Generator<T>;
        timeout(timeout: number): Generator<T>;
        show_as_views(this: Generator<string> | Generator<Bytes>): Generator<Uint8Array>;

        next_async(cancellable?: Cancel): Promise<Step<T>>;
        first_async(cancellable?: Cancel): Promise<Step<T>>;
        next_batch_async(size?: number, cancellable?: Cancel): Promise<T[]>;
        collect_async(cancellable?: Cancel): Promise<T[]>;
        count_async(cancellable?: Cancel): Promise<number>;
        /** Stops once `func` gives false. */
        foreach_async(func: (element: T) => unknown, cancellable?: Cancel): Promise<void>;
        fold_async<U>(func: (total: U, element: T) => Later<U>, initial: U,
            cancellable?: Cancel): Promise<U>;
        splice_async(this: AsyncIterable<Piece>, stream: OutputStream, terminator?: string | null,
            cancellable?: Cancel): Promise<number>;
        /** Gives a Gio.InputStream. */
        to_input_stream(this: AsyncIterable<Piece>): any;
        close_async(cancellable?: Cancel): Promise<true>;
        start_close(): void;

        next(cancellable?: Cancel): [Status, T];
        next_timeout(timeout: number, cancellable?: Cancel): [Status, T];
        first(cancellable?: Cancel): [Status, T];
        next_batch(size?: number, cancellable?: Cancel): T[];
        count(cancellable?: Cancel): number;
        foreach(func: (element: T) => unknown, cancellable?: Cancel): true;
        splice(this: AsyncIterable<Piece>, stream: OutputStream, terminator?: string | null,
            cancellable?: Cancel): number;
        close(cancellable?: Cancel): true;
    }

    abstract class Entry {
        readonly path: string;
        readonly relative_path: string;
        readonly name: string;
        readonly file_type: number;
        readonly depth: number;
        readonly change: Change;
        get_path(): string;
        get_relative_path(): string;
        get_name(): string;
        get_file_type(): number;
        get_depth(): number;
        get_change(): Change;
        get_error(): GError | null;
        /** Gives a Gio.FileInfo, or null. */
        get_info(): any;
        /** Gives a Gio.File. */
        dup_file(): any;
    }

    abstract class OutputLine {
        readonly text: string;
        readonly is_stderr: boolean;
    }

    abstract class Buffer {
        static new(name: string, capacity: number): Buffer;
        static list_names(): string[];
        get_size(): number;
        get_capacity(): number;
    }

    class PolicyBuffer extends Buffer {
        vfunc_can_push_more(): boolean;
    }

    abstract class Scheduler {
        static new(name: string): Scheduler;
        static list_names(): string[];
        shutdown(): void;
    }

    abstract class PushHandle<T> {
        static new<T>(type?: ElementType, buffer?: Buffer | string | null): PushHandle<T>;
        set_demand_func(func: (handle: PushHandle<T>, wanted: number) => unknown): void;
        set_close_func(func: (handle: PushHandle<T>) => unknown): void;
        create_generator(): Generator<T>;
        push(element: T): void;
        can_push_more(): boolean;
        is_open(): boolean;
        end(): void;
        fail(exception: unknown): void;
    }

    type RowFunc<T> = ((element: T) => unknown) | null;

    class ListModel<T> {
        constructor(properties?: {
            generator?: Source<T> | null,
            key?: RowFunc<T>,
            remove?: RowFunc<T>,
            sortKey?: RowFunc<T>,
            equal?: ((first: T, second: T) => unknown) | null,
            [property: string]: unknown,
        });
        readonly n_items: number;
        readonly loading: boolean;
        readonly done: boolean;
        readonly error: GError | null;
        max_items: number;
        descending: boolean;
        get_n_items(): number;
        /** Gives the element if that is a GObject, and otherwise an object that has it as `value`. */
        get_item(position: number): any;
        get_exception(): unknown;
        replace(source: Source<T> | null): void;
        search<Q>(queries: Source<Q>, func: (query: Q) => Later<Elements<T> | null>): void;
        stop(): void;
        load_more(): void;
        set_key_func(func: RowFunc<T>): void;
        set_remove_func(func: RowFunc<T>): void;
        set_sort_key_func(func: RowFunc<T>): void;
        set_equal_func(func: ((first: T, second: T) => unknown) | null): void;
        connect(signal: string, handler: (...args: any[]) => unknown): number;
        disconnect(id: number): void;
    }

    interface SpawnOptions {
        cwd?: string | File | null;
        env?: Record<string, string> | null;
        okCodes?: number[] | null;
    }

    function from_iterable<T>(source: Source<T>,
        options?: {type?: ElementType, buffer?: Buffer | string | null}): Generator<T>;
    function from_strv(strings: string[]): Generator<string>;
    function from_list_model<T = any>(model: GObject): Generator<T>;
    function from_signal<T extends unknown[] = any[]>(object: GObject, signal: string,
        maxEmissions?: number): Generator<T>;
    function from_property<T = any>(object: GObject, name: string): Generator<T>;
    function range(stop: number): Generator<number>;
    function range(start: number, stop: number, step?: number): Generator<number>;
    function interval(interval: number): Generator<number>;
    /** Gives a Gio.SocketConnection for each client of a Gio.Socket. */
    function accept_connections(listener: GObject): Generator<any>;
    function lines(source: Input, options?: {
        encoding?: string | null, errors?: 'strict' | 'replace', maxLength?: number,
    }): Generator<string>;
    function byte_lines(source: Input, options?: {maxLength?: number}): Generator<Uint8Array>;
    function split(source: Input, delimiter: string | Uint8Array,
        options?: {maxLength?: number}): Generator<Uint8Array>;
    function blocks(source: Input, options?: {maxSize?: number}): Generator<Bytes>;
    function follow(path: string | File, options?: {fromEnd?: boolean}): Generator<Bytes>;
    function spawn(argv: string[],
        options: SpawnOptions & {bothStreams: true}): Generator<OutputLine>;
    function spawn(argv: string[], options?: SpawnOptions & {bothStreams?: false}): Generator<Bytes>;
    function walk(root: string | File, options?: {
        maxDepth?: number,
        attributes?: string | null,
        prune?: ((folder: Entry) => boolean) | null,
        followSymlinks?: boolean,
        contentsFirst?: boolean,
        includeRoot?: boolean,
        sameFileSystem?: boolean,
        flags?: number,
    }): Generator<Entry>;
    function watch(folder: string | File, options?: {attributes?: string | null}): Generator<Entry>;
    function concat<S extends Source<unknown>>(sources: S[]): Generator<ElementOf<S>>;
    function merge<S extends Source<unknown>>(sources: S[],
        options?: {delayError?: boolean}): Generator<ElementOf<S>>;
    function zip<S extends Source<unknown>[]>(sources: [...S]):
        Generator<{[I in keyof S]: ElementOf<S[I]>}>;
    function retry<T>(makeSource: (lastError: unknown) => Later<Elements<T>> | null,
        attempts?: number, delay?: number,
        options?: {maxDelay?: number, type?: ElementType}): Generator<T>;
}

export default Gcogen;
