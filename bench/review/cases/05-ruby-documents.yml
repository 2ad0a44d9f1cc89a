written_by: a model
title: Add a download link for a document's original file
files:
  config/routes.rb: |
    Rails.application.routes.draw do
      resources :documents, only: %i[index show destroy]
    end
  app/controllers/application_controller.rb: |
    class ApplicationController < ActionController::Base
      before_action :authenticate_user!
    end
  app/controllers/concerns/document_access.rb: |
    module DocumentAccess
      extend ActiveSupport::Concern

      included do
        before_action :load_document, except: :index
        before_action :require_membership, only: %i[show destroy]
      end

      private

      def load_document
        @document = Document.find(params[:id])
      end

      def require_membership
        head :not_found unless current_user.team_ids.include?(@document.team_id)
      end
    end
  app/controllers/documents_controller.rb: |
    class DocumentsController < ApplicationController
      include DocumentAccess

      def index
        @documents = Document.where(team_id: current_user.team_ids).order(updated_at: :desc)
      end

      def show
        fresh_when @document
      end

      def destroy
        @document.destroy!
        redirect_to documents_path, status: :see_other
      end
    end
  app/models/document.rb: |
    class Document < ApplicationRecord
      belongs_to :team
      has_one_attached :file

      validates :title, :file, presence: true
    end
  app/views/documents/show.html.erb: |
    <h1><%= @document.title %></h1>
    <%= button_to "Delete", @document, method: :delete %>
change:
  config/routes.rb:
    - replace: "show destroy]"
      with: "show destroy] do\n    get :download, on: :member\n  end"
  app/controllers/documents_controller.rb:
    - replace: "  def destroy"
      with: "  def download\n    file = @document.file\n    send_data file.download, filename: file.filename.to_s, type: file.content_type\n  end\n\n  def destroy"
  app/views/documents/show.html.erb:
    - replace: "</h1>\n"
      with: "</h1>\n<%= link_to \"Download\", download_document_path(@document) %>\n"
defects:
  - about: require_membership covers only show and destroy, so any user can download any team's file
    at:
      - { path: app/controllers/documents_controller.rb, code: "def download" }
      - { path: app/controllers/concerns/document_access.rb, code: "before_action :require_membership" }
      - { path: config/routes.rb, code: "get :download" }
    words: [membership, authoris, authoriz, other team, another team]
