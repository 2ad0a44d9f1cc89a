import { type Acting, now } from "./item.ts";
import type { FakeRepo } from "./repo.ts";

/**
 *   const discussion = await repo.discussion({ title: "How?" });
 *   const asked = await discussion.comment("@heddle how?");     // { replyTo: asked } adds to its chain
 *   discussion.answers;                                         // Heddle's, as [the text that begins its chain, its own]
 */
export class FakeDiscussion {
  readonly __typename = "Discussion";
  readonly id;
  readonly node_id;
  /** Far from those of issues, with which GitHub has them share one row. */
  readonly number;
  readonly user;
  readonly posts = [];
  readonly versions = new Map<string, object[]>();
  readonly reactions = [];
  readonly labels = [];
  readonly state = "open";
  readonly author_association = "NONE";
  readonly category = { name: "Q&A" };
  readonly createdAt = now();
  updatedAt = now();
  title;
  body;

  constructor(
    readonly repo: FakeRepo,
    { title = "How do retries work?", body = "I cannot tell from the docs.", by = "ada" },
  ) {
    this.id = repo.github.id();
    this.node_id = `node-${this.id}`;
    this.number = 901 + repo.discussions.length;
    this.user = repo.github.user(by);
    this.title = title;
    this.body = body;
  }

  get url() {
    return `${this.repo.url}/discussions/${this.number}`;
  }

  get json() {
    const { id, node_id, number, title, body, user, state, category, author_association } = this;
    const times = { created_at: this.createdAt, updated_at: this.updatedAt };
    return {
      id,
      node_id,
      number,
      title,
      body,
      user,
      state,
      category,
      author_association,
      html_url: this.url,
      ...times,
    };
  }

  get answers() {
    return this.posts
      .filter(({ user }) => user.login === this.repo.github.bot.login)
      .map(({ parent_id, body }) => [
        this.posts.find(({ id }) => id === parent_id)?.body,
        body.replace(/<!-- heddle:.*?-->/, "").trim(),
      ]);
  }

  emit(action: string, acting?: Acting) {
    return this.repo.emit("discussion", { action, discussion: this.json }, acting);
  }

  add(body: string, parent_id, by = "ada") {
    const id = this.repo.github.id();
    const html_url = `${this.url}#discussioncomment-${id}`;
    const writer = { user: this.repo.github.user(by), author_association: "NONE" };
    const times = { created_at: now(), updated_at: now() };
    const post = { id, node_id: `node-${id}`, body, parent_id, html_url, isAnswer: false, ...writer, ...times };
    this.posts.push(post);
    return post;
  }

  announce(action: string, comment, acting?: Acting, fields = {}) {
    this.updatedAt = now();
    return this.repo.emit("discussion_comment", { action, discussion: this.json, comment, ...fields }, acting);
  }

  editPost(post, body: string, acting: Acting) {
    const first = { editedAt: post.created_at, diff: post.body, editor: post.user };
    const edit = { editedAt: now(), diff: body, editor: this.repo.github.user(acting.by) };
    this.versions.set(post.node_id, [...(this.versions.get(post.node_id) ?? [first]), edit]);
    const changes = { body: { from: post.body } };
    return this.announce("edited", Object.assign(post, { body, updated_at: now() }), acting, { changes });
  }

  /** A comment that has replies stays as an empty shell. */
  removePost(post, acting: Acting) {
    const was = { ...post };
    if (this.posts.some(({ parent_id }) => parent_id === post.id)) Object.assign(post, { body: "", deletedAt: now() });
    else this.posts.splice(this.posts.indexOf(post), 1);
    return this.announce("deleted", was, acting);
  }

  async comment(body: string, { replyTo, by = "ada", silent }: Acting & { replyTo? } = {}) {
    const post = this.add(body, replyTo?.post.parent_id ?? replyTo?.post.id ?? null, by);
    return {
      ...(await this.announce("created", post, { by, silent })),
      post,
      edit: (text: string) => this.editPost(post, text, { by }),
      remove: () => this.removePost(post, { by }),
    };
  }
}
